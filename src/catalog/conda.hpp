#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// How conda-forge packages host compilers.
struct CondaFacts {
  // clang takes its C++ library from a gcc that both it and each nvcc that supports it can read.
  struct GccForClang {
    Version since;
    std::string gcc;
  };
  // The N of libstdc++.so.6.0.N that came with a gcc. A system that has it needs no run path to conda's.
  struct CxxLibrary {
    Version since;
    int number = 0;
  };
  struct Download {
    std::string processor;
    std::string url;
    std::string sha256;
    std::uint64_t size = 0;
  };

  [[nodiscard]] const std::string& gcc_for(const Version& clang) const;

  [[nodiscard]] int cxx_library_of(const Version& gcc) const;

  std::string channel;
  std::map<std::string, std::string> subdirs;   // by processor
  std::map<std::string, std::string> packages;  // by family
  std::vector<GccForClang> gcc_for_clang;
  std::vector<CxxLibrary> cxx_libraries;
  Strings runtime_libraries;  // globs of those that built programs may need
  std::vector<Download> micromamba;
};

void from_json(const nlohmann::json& json, CondaFacts& facts);
const CondaFacts& conda_facts();

}  // namespace cudaup
