#pragma once

#include <limits>

#include "catalog/components.hpp"

namespace cudaup {

// A product with manifests of its own, such as cuDNN.
struct Library {
  // An unconfirmed report against a version. Empty fields match anything.
  struct Doubt {
    VersionRange sm;
    VersionRange cuda;
    VersionRange linux_driver;
    std::string why;
  };
  struct Support {
    Version since;
    VersionRange cuda;
    bool unconfirmed = false;  // of `cuda`
    int sm_min = 0;
    int sm_max = std::numeric_limits<int>::max();
    Version glibc;
    std::vector<Dependency> needs;  // other libraries, which come later in the table
    std::vector<Doubt> doubts;
  };

  std::string product;
  std::string title;
  Strings components;     // the first is the library itself
  bool together = false;  // all of them come along where they exist
  Strings exclusive;      // components that hold the same files
  Strings aliases;
  Strings aliases_without_libraries;  // parts that work without `Support::needs`
  bool only_when_pinned = false;      // the toolkit has a component of the same name
  PlatformFilter platforms;
  Strings needs;      // toolkit components
  Strings variables;  // by which its consumers find it; each is set to the toolkit's root
  std::string digest_note;
  std::vector<Version> labels;  // stand in for the server's listing
  std::vector<Support> versions;

  [[nodiscard]] const Support& support_at(const Version& label) const;
};

struct LibraryFacts {
  std::vector<Library> libraries;
};

void from_json(const nlohmann::json& json, LibraryFacts& facts);
const std::vector<Library>& libraries();
const Library* library_named(std::string_view product);

}  // namespace cudaup
