#include "choose/reasons.hpp"

namespace cudaup {
namespace {

// Releases move files between components, so a name may stand for the component that has them in this one.
bool is_provided_by(const std::string& name, const Component& component, const Selection& selection) {
  const auto* info = component_facts().component(name);
  return name == component.name ||
         (info != nullptr && contains(info->found_in, component.name) && selection.find(name) == nullptr);
}

Strings needs_of(const Component& component) {
  const auto& product = component.manifest.product;
  const auto* library = product == toolkit_product ? nullptr : library_named(product);
  auto needs = library != nullptr ? library->needs : Strings{};
  if (const auto* info = component_facts().component(component.name)) {
    append(needs, map_to(info->needs, [](const Dependency& one) { return one.name; }));
    append(needs, info->builds_with);
  }
  return needs;
}

}  // namespace

std::string reason_for(const Component& component, const Selection& selection, const Request& request) {
  if (std::ranges::all_of(request.components, [](const ComponentRequest& one) { return one.why.empty(); })) {
    return "";
  }
  const auto is_asked = [](const ComponentRequest& one) { return !one.why.empty() || one.is_required(); };
  const auto* item = find_first(
      request.components, [&](const ComponentRequest& one) { return is_asked(one) && one.name == component.name; });
  item = item != nullptr ? item : find_first(request.components, [&](const ComponentRequest& one) {
    return is_asked(one) && (stands_for(one.name, component.name) || is_provided_by(one.name, component, selection));
  });
  if (item != nullptr) {
    return item->why.empty() ? "the request names it" : item->why;
  }
  if (component.demand == Component::Demand::incidental) {
    return "link-only brings every library";
  }
  for (const auto& other : selection.components) {
    const auto is_it = [&](const std::string& name) { return is_provided_by(name, component, selection); };
    if (other.name != component.name && std::ranges::any_of(needs_of(other), is_it)) {
      return short_name(other.name) + " needs it";
    }
  }
  return "another component needs it";
}

}  // namespace cudaup
