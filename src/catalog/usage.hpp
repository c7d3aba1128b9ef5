#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// By which names sources, build files and programs use each component.
struct UsageFacts {
  struct Row {
    std::string component;  // as -c takes it
    Strings headers;        // globs
    Strings libraries;      // globs, as after -l or CUDA::, in any case
    Strings static_libraries;
    Strings programs;
    Strings also_opens;     // components that it loads only at times, and so does not depend on
    std::string soname_is;  // "cuda" or "own": whose major version ends a SONAME
    std::map<std::string, VersionRange> cuda_by_soname;  // where it is neither
  };
  // Functions and fields that later releases lack.
  struct DroppedNames {
    Strings names;
    VersionRange cuda;          // the releases that have them
    std::size_t arguments = 0;  // where only the form with that many is gone
  };
  struct Linked {
    const Row* row = nullptr;
    bool is_static = false;  // so that `no-static` would leave it out
  };

  // Null where no component has it.
  [[nodiscard]] const Row* with_header(std::string_view header) const;
  [[nodiscard]] const Row* with_program(std::string_view program) const;
  [[nodiscard]] Linked with_library(std::string_view name) const;

  std::vector<Row> components;
  Strings static_libraries;
  Strings always_kept;
  Strings driver_libraries;
  std::map<std::string, Strings> opens;  // by library, globs of those that it loads with dlopen
  Strings source_endings;
  Strings build_files;  // globs, in lower case
  // How build files name a library.
  Strings link_prefixes;     // as in -lcublas
  Strings link_variables;    // globs, whose star is the library
  Strings link_lists;        // in lower case: the bracket after one of these holds plain names
  Strings link_assignments;  // as in rustc-link-lib=static=cublas
  Strings build_programs;    // tools outside the compiler that builds run
  std::map<std::string, VersionRange>
      cuda_by_cudarc;              // from each version of that crate on, the releases that it builds with
  Strings architecture_variables;  // globs
  std::map<std::string, VersionRange> cuda_by_architecture_helper;  // functions that fix the list themselves
  std::map<std::string, VersionRange> cuda_by_standard_of_cccl;     // the releases whose Thrust and CUB take that C++
  std::vector<DroppedNames> dropped_names;
  Strings version_macros;
  Strings makefiles;                   // globs, in lower case
  Strings lines_that_need_their_path;  // globs of a line up to the end of a path such as /usr/local/cuda/bin/nvcc
  Strings build_folders;
  Strings build_folder_marks;
};

void from_json(const nlohmann::json& json, UsageFacts& facts);
const UsageFacts& usage_facts();

}  // namespace cudaup
