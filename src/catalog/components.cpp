#include "catalog/components.hpp"

#include "catalog/data.hpp"

namespace cudaup {

Dependency Dependency::parse(std::string_view text) {
  const auto at = text.find_first_of("@=<>!");
  return {std::string(trim(text.substr(0, at))), at == std::string_view::npos
                                                     ? VersionRange{}
                                                     : VersionRange::parse(text.substr(text[at] == '@' ? at + 1 : at))};
}

bool ComponentInfo::exists_in(const Version& release, const Platform& platform) const {
  const auto exception = absent.find(platform.name);
  return cuda.holds(release) && platforms.allows(platform) &&
         (exception == absent.end() || !exception->second.holds(release));
}

const ComponentInfo* ComponentFacts::component(std::string_view name) const {
  return find_first(components, [&](const ComponentInfo& info) { return info.name == name; });
}

const Group* ComponentFacts::group(std::string_view name) const {
  return find_first(groups, [&](const Group& info) { return info.name == name; });
}

void from_json(const Json& json, Dependency& dependency) {
  dependency = Dependency::parse(json.get_ref<const std::string&>());
}

static void from_json(const Json& json, ComponentInfo& row) {
  data::Row(json)
      .required("name", row.name)
      .optional("aliases", row.aliases)
      .optional("cuda", row.cuda)
      .optional("system", row.platforms.system)
      .optional("processor", row.platforms.processor)
      .optional("absent", row.absent)
      .optional("found_in", row.found_in)
      .optional("needs", row.needs)
      .optional("builds_with", row.builds_with)
      .optional("telltales", row.telltales)
      .optional("tool", row.tool)
      .finish();
}

static void from_json(const Json& json, Group& row) {
  data::Row(json)
      .required("name", row.name)
      .optional("aliases", row.aliases)
      .optional("required", row.required)
      .required("members", row.members)
      .optional("whole", row.is_whole)
      .finish();
}

void from_json(const Json& json, ComponentFacts& facts) {
  data::Row(json)
      .required("components", facts.components)
      .required("groups", facts.groups)
      .required("driver_parts", facts.driver_parts)
      .finish();
}

const ComponentFacts& component_facts() {
  static const auto facts = data::load<ComponentFacts>("manifests/components.json");
  return facts;
}

}  // namespace cudaup
