#pragma once

#include <limits>

#include "catalog/components.hpp"
#include "catalog/contents.hpp"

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

  // One package of NVIDIA's apt repository, which is one component.
  struct Package {
    [[nodiscard]] bool is_needed_for(const Contents& contents) const;

    std::string component;
    std::string deb;    // a glob; "{major}" is the version's, and a star the CUDA series
    std::string holds;  // "headers", "static", "shared" or "programs"; empty for the library that was named
    Strings with;       // the library's other packages that come along
    Strings aliases;
  };
  // An archive that no manifest lists.
  struct Unlisted {
    std::string label;
    std::string platform;
    std::string path;
    std::string sha256;
  };

  std::string product;
  std::string title;
  std::string license;    // where no manifest says it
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
  std::vector<Package> packages;
  bool apt_only_for_static = false;
  bool is_for_one_series = false;  // a build serves only the CUDA series in its label, and not all of that major
  std::vector<Unlisted> unlisted;

  [[nodiscard]] const Support& support_at(const Version& label) const;
  [[nodiscard]] const Package* package(std::string_view component) const;
};

struct LibraryFacts {
  std::vector<Library> libraries;
};

void from_json(const nlohmann::json& json, LibraryFacts& facts);
const std::vector<Library>& libraries();
const Library* library_named(std::string_view product);

}  // namespace cudaup
