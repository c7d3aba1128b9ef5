#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// Which CUDA Python packages were built with, and what they need of it.
struct FrameworkFacts {
  // From one of a framework's versions on.
  struct Build {
    Version since;
    Version cuda;         // of the build that pip takes by default
    VersionRange majors;  // of all its builds; open where that is not known
    VersionRange cudnn;   // open where it loads none, or brings its own
    Strings lacks;        // libraries of `may_need` that it does not require
  };
  struct Row {
    // Null for a version that is older or newer than all that are known.
    [[nodiscard]] const Build* build_of(const Version& version) const;

    std::string name;  // as in --for python:torch
    std::string title;
    Strings distributions;  // globs. The release may be in the name, as in cupy-cuda12x
    Strings conda_packages;
    std::string extra;            // without it, a requirement is taken to be for the CPU
    std::string with_cuda_extra;  // a distribution that brings it by an extra such as [cuda12]
    std::string file;             // Python source, in which `key` is given a quoted version
    std::string key;
    std::string cuda_library;    // whose needs tell the major
    std::string major_of;        // a distribution whose own major is CUDA's
    std::string library_folder;  // of its own, which its extensions link to
    // Its extensions are compiled with its own CUDA series. The others work with any release of their major.
    bool builds_extensions = false;
    Strings cuda_headers;  // globs of its own headers that include those of `needs`
    Strings needs;         // components that its own headers include
    Strings may_need;
    Strings loads;                             // components that it needs to run, and may not have brought
    std::map<std::string, std::string> flags;  // by variable; "{root}" stands for the toolkit
    std::vector<Build> builds;
    Version newest;
  };
  // A package that compiles kernels while it runs, with its framework's CUDA.
  struct JitCompiler {
    std::string title;
    Strings distributions;
    Strings needs;
  };

  // By its name, its title or one of its distributions, in any case. Null where there is none.
  [[nodiscard]] const Row* named(std::string_view name) const;
  [[nodiscard]] std::string conda_name_of(const std::string& component) const;

  std::vector<Row> frameworks;  // the first that an environment has picks the release
  std::vector<JitCompiler> jit_compilers;
  std::string runtime_wheel;
  std::string toolkit_wheel;
  std::string compiler_wheel;
  std::string conda_runtime;
  Strings conda_toolkits;                          // packages whose version is CUDA's
  std::map<std::string, std::string> conda_names;  // by component, where they differ
};

void from_json(const nlohmann::json& json, FrameworkFacts& facts);
const FrameworkFacts& framework_facts();

}  // namespace cudaup
