#pragma once

#include <utility>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// A key of NVIDIA's manifests.
struct Platform {
  std::string name;
  std::string system;
  std::string processor;
  Strings aliases;
  VersionRange cuda;
  std::string target_dir;  // under targets/ on Linux, under lib/ on Windows
  std::string triple;      // the prefix of its cross compiler
  bool locked_by_default;

  [[nodiscard]] bool is_windows() const { return system == "windows"; }
};

// A Jetson, whose platform depends on the release.
struct Board {
  std::string name;
  std::string firmware;
  std::vector<std::pair<VersionRange, std::string>> takes;
};

const std::vector<Platform>& platforms();
const std::vector<Board>& boards();

// The platform's or board's own name for any spelling. One that CUDA lacks is Fault::unsatisfiable.
std::string platform_name(std::string_view spelling);
const Platform& platform_named(std::string_view name);
// What a platform or board takes for this release; null where it has none.
const Platform* platform_at(std::string_view name, const Version& release);

// Limits a component or library to some platforms. An empty field allows all.
struct PlatformFilter {
  std::string system;
  std::string processor;

  [[nodiscard]] bool allows(const Platform& platform) const {
    return (system.empty() || system == platform.system) && (processor.empty() || processor == platform.processor);
  }
};

}  // namespace cudaup
