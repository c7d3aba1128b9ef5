#include "catalog/components.hpp"

#include "catalog/data.hpp"

namespace cudaup {

Dependency Dependency::parse(std::string_view text) {
  const auto at = text.find_first_of("@=<>!");
  return {std::string(trim(text.substr(0, at))), at == std::string_view::npos
                                                     ? VersionRange{}
                                                     : VersionRange::parse(text.substr(text[at] == '@' ? at + 1 : at))};
}

const ComponentInfo* ComponentFacts::component(std::string_view name) const {
  return find_first(components, [&](const ComponentInfo& info) { return info.name == name; });
}

const Group* ComponentFacts::group(std::string_view name) const {
  return find_first(groups, [&](const Group& info) { return info.name == name; });
}

const ComponentFacts& component_facts() {
  static const ComponentFacts facts = [] {
    const Json json = data::load("manifests/components.json");
    ComponentFacts result;
    for (const auto& row : json.at("components")) {
      result.components.push_back({data::text(row, "name"),
                                   data::strings(row, "aliases"),
                                   data::range(row, "cuda"),
                                   {data::text(row, "system"), data::text(row, "processor")},
                                   data::strings(row, "found_in"),
                                   map_to(data::strings(row, "needs"), Dependency::parse),
                                   data::strings(row, "builds_with"),
                                   data::strings(row, "telltales"),
                                   data::flag(row, "tool")});
    }
    for (const auto& row : json.at("groups")) {
      result.groups.push_back({data::text(row, "name"), data::strings(row, "aliases"), data::text(row, "required"),
                               data::strings(row, "members")});
    }
    result.driver_parts = data::strings(json, "driver_parts");
    return result;
  }();
  return facts;
}

}  // namespace cudaup
