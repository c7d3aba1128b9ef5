#pragma once

#include <nlohmann/json_fwd.hpp>

#include "catalog/platforms.hpp"

namespace cudaup {

// "name" or "name@range"; also "name=version" and "name>=version", as conda and apt have it.
struct Dependency {
  static Dependency parse(std::string_view text);
  std::string name;
  VersionRange range;
};

void from_json(const nlohmann::json& json, Dependency& dependency);

// A component of the toolkit's own manifest.
struct ComponentInfo {
  // Whether NVIDIA publishes it.
  [[nodiscard]] bool exists_in(const Version& release, const Platform& platform) const;
  std::string name;
  Strings aliases;
  VersionRange cuda;  // stands in for the manifest until that is read
  PlatformFilter platforms;
  std::map<std::string, VersionRange> absent;  // by platform, the releases that lack it all the same
  Strings found_in;                            // where its files are in releases that lack it
  std::vector<Dependency> needs;               // the range is of CUDA releases
  Strings builds_with;                         // needed only to compile against it
  Strings telltales;                           // files that show it in a toolkit that has no receipt
  bool tool = false;                           // runs on the build machine, so a cross target has no use for it
};

struct Group {
  std::string name;
  Strings aliases;
  std::string required;  // the one member that a release may not lack
  Strings members;
  bool is_whole = false;  // the user is told of each member that a mirror lacks
};

struct ComponentFacts {
  std::vector<ComponentInfo> components;
  std::vector<Group> groups;
  Strings driver_parts;

  [[nodiscard]] const ComponentInfo* component(std::string_view name) const;
  [[nodiscard]] const Group* group(std::string_view name) const;
};

void from_json(const nlohmann::json& json, ComponentFacts& facts);
const ComponentFacts& component_facts();

}  // namespace cudaup
