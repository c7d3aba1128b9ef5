#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// How people and packagers spell versions and components.
struct NameFacts {
  struct NotOffered {
    Strings names;  // globs of names without vendor words, "lib" and separators
    std::string what;
    std::string advice;
  };

  Strings version_words;                            // may stand before a release
  std::map<std::string, std::string> nvcc_numbers;  // the newest release whose nvcc has this version
  Strings vendor_words;                             // in a package's name, these say nothing
  Strings role_words;                               // these name a part of a package, which comes with the rest
  Strings shared_sonames;                           // library versions in package names that a whole major release kept
  Strings machine_endings;                          // the longest first
  std::map<std::string, std::string> packages;  // names that mean other than their words do; empty for a release alone
  std::map<std::string, Strings> parts;         // by component, the names of packages that were split off it
  std::vector<NotOffered> not_offered;
};

void from_json(const nlohmann::json& json, NameFacts& facts);
const NameFacts& name_facts();

}  // namespace cudaup
