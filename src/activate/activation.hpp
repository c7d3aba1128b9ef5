#pragma once

#include <array>

#include "host/compilers.hpp"
#include "resolve/search.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

struct Change {
  enum class Kind : std::uint8_t { set, unset, prepend, prepend_flag, prepend_to_cmake_list };
  // Between its values, where it is none of `set` and `unset`.
  [[nodiscard]] std::string separator(bool on_windows) const;

  Kind kind;
  std::string name;
  Strings values;  // one for `set`; for the others, in their final order
};

// What a toolkit does to an environment, whichever environment that is.
struct Activation {
  [[nodiscard]] std::string value(const std::string& name) const;

  std::string root;
  Version release;
  const Platform* platform;
  const Platform* target;  // null unless cross-compiling
  std::vector<GpuCode> code;
  Strings include_dirs;
  std::string library_dir;
  std::vector<Change> changes;
  std::map<std::string, std::string> library_versions;  // by product
};

struct ActivationOptions {
  std::optional<HostCompiler> compiler;
  bool sets_cxx = false;  // so that C++ sources get that compiler too
  bool sets_cc = false;
  std::string compilers_libraries;  // where they will not: the folder of its own libstdc++
  bool allow_unsupported_compiler = false;
  bool library_path = true;
  bool compat = false;
  bool reaches_every_build = false;  // it may set variables that every compiler and linker reads
  bool has_driver = true;
  std::vector<ToolkitVariable> variables;
  std::optional<EnvironmentFolders> python;  // where what is built is to be imported
};

Activation activate(const Toolkit& toolkit, const Plan& plan, const ActivationOptions& options);

// What a host compiler needs to find all the headers. From CUDA 13 only nvcc finds Thrust by itself.
Strings include_dirs(const Toolkit& toolkit, const Platform& platform);
// The folder with the stub libraries, which are for linking only. Empty where there is none.
std::string stubs_dir(const Toolkit& toolkit);
// CUDA_PATH_V12_9
std::string versioned_path_variable(const Version& release);

}  // namespace cudaup
