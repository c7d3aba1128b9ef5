#include "resolve/toolkit_parts.hpp"

#include <fmt/format.h>

namespace cudaup {

ToolkitParts::ToolkitParts(const Request& request, const Manifest* manifest, const Platform& platform,
                           Selection& selection)
    : filter_(request.filter), manifest_(manifest), platform_(platform), selection_(selection) {
  if (manifest != nullptr) {
    auto& offered = selection.offered[platform.name];
    offered.reserve(manifest->components.size());
    for (const auto& [name, entry] : manifest->components) {
      if (entry.archives.contains(platform.name)) {
        offered.push_back(name);
      }
    }
  }
}

void ToolkitParts::add_requested(const ComponentRequest& requested, Verdict& verdict) {
  const auto* group = component_facts().group(requested.name);
  const auto* info = component_facts().component(requested.name);
  const bool for_target = platform_.name != selection_.platform;
  const auto& required = group != nullptr ? group->required : requested.name;
  const auto source = required.empty() ? required : provider(required);
  if (!required.empty() && source.empty() && !(for_target && (info == nullptr || info->tool))) {
    verdict.refusals.push_back(why_absent(required));
    return;
  }
  if (!requested.pin.is_open() && manifest_ != nullptr && !for_target) {
    const auto version = Version::try_parse(manifest_->components.at(source).version);
    if (!version || !requested.pin.holds(*version)) {
      verdict.refusals.push_back(
          fmt::format("the toolkit's {} is not {}", short_name(requested.name), requested.pin.text()));
    }
  }
  add(requested.name);
}

void ToolkitParts::add(const std::string& name) {
  if (contains(visited_, name)) {
    return;
  }
  visited_.push_back(name);
  if (const auto* group = component_facts().group(name)) {
    std::for_each(group->members.begin(), group->members.end(), [&](const std::string& member) { add(member); });
    return;
  }
  const auto source = provider(name);
  const auto* info = component_facts().component(name);
  if (source.empty()) {
    return;
  }
  const auto is_there = [&](const Component& c) { return c.name == source && c.platform == platform_.name; };
  const bool is_of_use = platform_.name == selection_.platform || info == nullptr || !info->tool;
  if (is_of_use && std::ranges::none_of(selection_.components, is_there)) {
    const auto* entry = manifest_ != nullptr ? &manifest_->components.at(source) : nullptr;
    selection_.components.push_back(make_component(source, entry, {toolkit_product, selection_.release.text()},
                                                   platform_, selection_.release, filter_));
  }
  if (info == nullptr) {
    return;
  }
  for (const auto& dependency : info->needs) {
    if (dependency.range.holds(selection_.release)) {
      add(dependency.name);
    }
  }
  if (filter_ != Filter::runtime_only) {
    std::for_each(info->builds_with.begin(), info->builds_with.end(), [&](const std::string& other) { add(other); });
  }
}

bool ToolkitParts::offers(const std::string& name) const {
  if (manifest_ == nullptr) {
    const auto* info = component_facts().component(name);
    return info == nullptr || (info->cuda.holds(selection_.release) && info->platforms.allows(platform_));
  }
  const auto found = manifest_->components.find(name);
  return found != manifest_->components.end() &&
         found->second.archive_for(platform_.name, selection_.release) != nullptr;
}

std::string ToolkitParts::provider(const std::string& name) const {
  if (offers(name)) {
    return name;
  }
  // Only where the release is known to keep it elsewhere: what a partial mirror lacks is simply missing.
  const auto* info = component_facts().component(name);
  if (info == nullptr || info->cuda.holds(selection_.release)) {
    return "";
  }
  const auto* other = find_first(info->found_in, [&](const std::string& candidate) { return offers(candidate); });
  return other != nullptr ? *other : "";
}

std::string ToolkitParts::why_absent(const std::string& name) const {
  const auto* info = component_facts().component(name);
  if (info != nullptr && info->platforms.allows(platform_) && !info->cuda.holds(selection_.release) &&
      info->found_in.empty()) {
    return fmt::format("{} needs CUDA {}", short_name(name), info->cuda.in_words());
  }
  return fmt::format("no archive of {} is published for {}, or the mirror lacks it", short_name(name), platform_.name);
}

Component make_component(const std::string& name, const Manifest::Entry* entry, const ManifestId& manifest,
                         const Platform& platform, const Version& cuda, Filter filter) {
  Component component{.name = name, .platform = platform.name, .manifest = manifest, .filter = filter};
  if (entry != nullptr) {
    component.version = entry->version;
    component.title = entry->title;
    component.license = entry->license;
    component.archive = *entry->archive_for(platform.name, cuda);
  } else if (manifest.product != toolkit_product) {
    component.version = manifest.label;
  }
  return component;
}

}  // namespace cudaup
