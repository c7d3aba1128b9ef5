#pragma once

#include "os/process.hpp"

namespace cudaup {

// Where a Python environment keeps its packages.
struct PythonPlaces {
  Path root;
  std::vector<Path> site_packages;  // in the order in which Python searches them
};

// For an environment's folder, its site-packages or its interpreter. Empty for anything else.
std::optional<PythonPlaces> python_at(const Path& path, const os::Environment& environment);
// The activated one, or else that of the first interpreter on PATH.
std::optional<PythonPlaces> active_python(const os::Environment& environment);

// Empty where it is missing, no regular file, or larger than any such file is.
std::string read_metadata(const Path& path);

}  // namespace cudaup
