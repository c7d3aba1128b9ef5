#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// How CUDA shows on a machine, whoever installed it.
struct SystemFacts {
  // A variable from which some project's build reads the GPUs to build for.
  struct ArchitectureVariable {
    std::string name;
    std::string separator;  // empty where it takes one, which is then the oldest
    bool is_dotted = false;
    bool has_suffix = false;  // without, the build adds `a` itself where it needs that
  };

  std::vector<ArchitectureVariable> architecture_variables;
  Strings root_variables;     // every name by which some consumer finds a toolkit
  Strings toolkit_variables;  // those that users set for the system's own
  Strings toolkit_folders;    // the last name may hold a `*`
  Strings toolkit_folders_in_program_files;
  Strings driver_folders;
  Strings driver_link_flags;                                // these link against stubs
  std::map<std::string, std::string> misspelt_link_flags;   // in NVIDIA's pkg-config files
  std::map<std::string, std::string> gcc_install_commands;  // by a distribution's ID
  VersionRange cmake_without_family_architectures;
  std::map<std::string, std::string> runtime_errors;  // what each cudaError_t usually means
};

void from_json(const nlohmann::json& json, SystemFacts& facts);
const SystemFacts& system_facts();

}  // namespace cudaup
