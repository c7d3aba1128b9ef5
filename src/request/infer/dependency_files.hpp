#pragma once

#include "os/file.hpp"
#include "request/infer/python_package.hpp"

namespace cudaup {

// What Python's dependency files ask for, as far as it bears on CUDA.
struct Dependencies {
  std::vector<PythonPackage> packages;
  Strings unread;  // each names a file, and what in it could not be read
};

// By its name: a lock of uv, pip, Poetry or pixi, a requirements file, pyproject.toml, pixi.toml or conda's
// environment.
bool is_dependency_file(const Path& path);
// `shown` is its name in messages. A file that cannot be read at all is Fault::input.
Dependencies read_dependency_file(const Path& path, const std::string& shown);
// Those at the top of a tree. A lock stands for them all.
Dependencies read_dependency_files_in(const Path& folder, const std::string& typed);

}  // namespace cudaup
