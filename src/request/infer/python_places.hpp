#pragma once

#include "os/process.hpp"

namespace cudaup {

// Where a Python environment keeps its packages.
struct PythonPlaces {
  Path root;
  Path own_site_packages;           // its root, where it has none
  std::vector<Path> site_packages;  // all of its search path, in order
};

// For an environment's folder, its site-packages or its interpreter. Empty for anything else.
std::optional<PythonPlaces> python_at(const Path& path, const os::Environment& environment);
// That which uv, Poetry or pixi keeps in a project's folder, whether it is active or not.
std::optional<PythonPlaces> python_of_project(const Path& folder, const os::Environment& environment);
// The activated one, or else that of the first interpreter on PATH. Only a version manager's shim is ever started.
std::optional<PythonPlaces> active_python(const os::Environment& environment);

// Empty where it is missing, no regular file, or larger than any such file is.
std::string read_metadata(const Path& path);

}  // namespace cudaup
