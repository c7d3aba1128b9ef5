#pragma once

#include <map>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

struct DriverVersions {
  Version on_linux;
  Version on_windows;

  [[nodiscard]] const Version& on(bool windows) const { return windows ? on_windows : on_linux; }
};

struct ReleaseFacts {
  struct Release {
    Version since;
    DriverVersions driver;  // the oldest that supports it fully
    bool unconfirmed;
  };
  struct Glibc {
    VersionRange cuda;
    Version minimum;
    bool unconfirmed;
  };
  std::vector<Release> releases;  // oldest first
  std::vector<Glibc> glibc;
  Version compiler_glibc;  // what nvcc and cudart alone need
  std::map<std::string, VersionRange, std::less<>> features;

  [[nodiscard]] const Release& at(const Version& release) const;
  [[nodiscard]] const Version& newest() const { return releases.back().since; }
  [[nodiscard]] bool has(const std::string& feature, const Version& release) const {
    return features.at(feature).holds(release);
  }
};

struct DriverFacts {
  struct Floor {
    VersionRange cuda;
    DriverVersions driver;
  };
  struct Forward {
    VersionRange cuda;
    std::vector<std::uint32_t> branches;
    bool unconfirmed;
  };
  std::vector<Floor> minor_version_floors;
  std::vector<Forward> forward;
  Strings gpus_without_forward;  // globs of lower-case names
};

const ReleaseFacts& release_facts();
const DriverFacts& driver_facts();

}  // namespace cudaup
