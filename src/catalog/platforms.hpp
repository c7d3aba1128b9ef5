#pragma once

#include <nlohmann/json_fwd.hpp>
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
  bool locked_by_default = false;
  bool is_tegra = false;  // for Jetsons alone

  [[nodiscard]] bool is_windows() const { return system == "windows"; }
  // nvcc takes MSVC on Windows, and only there.
  [[nodiscard]] bool takes_compiler(std::string_view family) const { return (family == "msvc") == is_windows(); }
};

// A Jetson, whose platform depends on the release.
struct Board {
  std::string name;
  std::string firmware;
  std::vector<int> architectures;
  std::vector<std::pair<VersionRange, std::string>> takes;
};

struct PlatformFacts {
  std::vector<Platform> platforms;
  std::vector<Board> boards;
};

void from_json(const nlohmann::json& json, PlatformFacts& facts);
const std::vector<Platform>& platforms();
const std::vector<Board>& boards();

// What a name such as linux/arm64, x86_64-pc-windows-msvc or ubuntu-24.04-arm says. Any part may be empty.
struct PlatformWords {
  static PlatformWords read(std::string_view spelling);
  // With Linux and x86_64 for what it leaves unsaid. Null where CUDA has no such platform.
  [[nodiscard]] const Platform* platform() const;

  std::string system;
  std::string processor;
  bool lacks_cuda = false;
  bool has_unknown_words = false;
};

// The platform's or board's own name, where the spelling is that or one of its aliases.
std::optional<std::string> listed_platform_name(std::string_view spelling);
// The same for any spelling. A platform that CUDA lacks is Fault::unsatisfiable.
std::string platform_name(std::string_view spelling);
const Platform& platform_named(std::string_view name);
// Null where the name is no board's.
const Board* board_named(std::string_view name);
bool is_windows(std::string_view platform_or_board);
// Null where the architecture is no Jetson's that CUDA has archives for.
const Board* board_with(int architecture);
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
