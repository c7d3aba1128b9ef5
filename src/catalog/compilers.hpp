#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// Compilers go by their family: "gcc", "clang" or "msvc". MSVC's version is _MSC_VER with a dot: 19.44.
struct CompilerFacts {
  struct Hosts {
    Version since;
    std::map<std::string, VersionRange> supported;
    int newest_standard = 0;
    Strings unconfirmed;  // families
  };
  struct Standard {
    int year = 0;
    std::map<std::string, Version> oldest;
    Strings unconfirmed;
  };
  // A combination that NVIDIA's header accepts and that fails all the same. Empty fields match anything.
  struct BadPair {
    VersionRange cuda;
    std::string family;
    VersionRange versions;
    VersionRange glibc;
    std::string processor;
    std::string symptom;
    bool unconfirmed = false;
    bool only_some_code = false;
  };
  // Functions that glibc declares from this version on, with an exception specification that CUDA's headers lack.
  struct HeaderRepair {
    VersionRange cuda;
    Version glibc;
    Strings functions;
  };
  // clang can compile CUDA without nvcc, but only with headers that it knows.
  struct ClangForCuda {
    Version since;
    Version oldest;
  };
  struct VisualStudio {
    std::string year;
    std::string product;  // the 17 of "17.10"
    std::string toolset;  // the 143 of "v143"
    Version first;        // its compilers
    Version last;
  };

  std::map<std::string, Strings> families;  // the names that people use for each
  std::map<std::string, Strings> programs;  // by family, as they are called on PATH
  std::vector<Hosts> hosts;
  std::vector<Standard> standards;
  std::vector<BadPair> bad_pairs;
  std::vector<VisualStudio> visual_studio;
  std::vector<HeaderRepair> header_repairs;
  std::vector<ClangForCuda> clang_for_cuda;

  [[nodiscard]] const Hosts& hosts_at(const Version& release) const;
  [[nodiscard]] const Standard* standard(int year) const;
  // Empty where that clang can be the CUDA compiler.
  [[nodiscard]] std::string objection_to_clang(const Version& clang, const Version& release) const;
};

void from_json(const nlohmann::json& json, CompilerFacts& facts);
const CompilerFacts& compiler_facts();

}  // namespace cudaup
