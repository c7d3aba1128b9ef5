#include "resolve/toolkit_parts.hpp"

#include <fmt/format.h>

#include "catalog/installers.hpp"
#include "catalog/wheels.hpp"

namespace cudaup {

ToolkitParts::ToolkitParts(const Request& request, const Manifest* manifest, const Platform& platform,
                           Selection& selection, CatalogView& catalog)
    : request_(request), manifest_(manifest), platform_(platform), selection_(selection), catalog_(catalog) {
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
  if (requested.is_optional && source.empty()) {
    if (is_gap(required, Gap::decisive)) {
      add_once(selection_.left_out, required);
    } else {
      verdict.notes.push_back(fmt::format("{} is left out: {}", requested.typed, why_absent(required)));
    }
    return;
  }
  if (!required.empty() && source.empty() && !(for_target && (info == nullptr || info->tool))) {
    verdict.refusals.push_back(why_absent(required));
    if (is_gap(required, Gap::decisive)) {
      verdict.gaps.push_back("the mirror lacks its " + short_name(required));
    }
    return;
  }
  if (!requested.pin.is_open() && manifest_ != nullptr && !for_target) {
    const auto version = Version::try_parse(manifest_->components.at(source).version);
    if (comes_as_installer(selection_.release) && requested.pin.anchor().series() == selection_.release.series()) {
      verdict.notes.push_back("an installer does not list its components' versions, so " + requested.typed +
                              " is not checked");
    } else if (!version || !requested.pin.holds(*version)) {
      verdict.refusals.push_back(
          fmt::format("the toolkit's {} is not {}", short_name(requested.name), requested.pin.text()));
    }
  }
  add(requested.name);
  for (auto& component : selection_.components) {
    component.is_named |= component.name == source && !requested.is_optional;
  }
}

bool ToolkitParts::is_gap(const std::string& name, Gap gap) {
  const auto* info = component_facts().component(name);
  const auto& release = selection_.release;
  const bool is_of_use = platform_.name == selection_.platform || info == nullptr || !info->tool;
  const bool is_published =
      info == nullptr ? manifest_ != nullptr && manifest_->is_partial : info->exists_in(release, platform_);
  if (manifest_ == nullptr || comes_as_installer(release) || !is_of_use || !is_published || offers(name)) {
    return false;
  }
  catalog_.note_gap({toolkit_product, release.text()}, gap);
  return true;
}

void ToolkitParts::add(const std::string& name) {
  if (contains(visited_, name)) {
    return;
  }
  visited_.push_back(name);
  if (const auto* group = component_facts().group(name)) {
    for (const auto& member : group->members) {
      if (group->is_whole && component_facts().group(member) == nullptr && is_gap(member, Gap::decisive)) {
        add_once(selection_.left_out, member);
      }
      add(member);
    }
    return;
  }
  const auto source = provider(name);
  const auto* info = component_facts().component(name);
  if (source.empty()) {
    is_gap(name, Gap::minor);
    return;
  }
  const auto is_there = [&](const Component& c) { return c.name == source && c.platform == platform_.name; };
  const bool is_of_use = platform_.name == selection_.platform || info == nullptr || !info->tool;
  if (is_of_use && std::ranges::none_of(selection_.components, is_there)) {
    const auto* entry = manifest_ != nullptr ? &manifest_->components.at(source) : nullptr;
    selection_.components.push_back(make_component(source, entry, {toolkit_product, selection_.release.text()},
                                                   platform_, selection_.release, request_));
  }
  if (info == nullptr) {
    return;
  }
  for (const auto& dependency : info->needs) {
    if (dependency.range.holds(selection_.release)) {
      add(dependency.name);
    }
  }
  if (request_.filter != Filter::runtime_only) {
    for (const auto& other : info->builds_with) {
      add(other);
    }
  }
}

bool ToolkitParts::offers(const std::string& name) const {
  if (manifest_ == nullptr) {
    const auto* info = component_facts().component(name);
    return info == nullptr || info->exists_in(selection_.release, platform_);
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
                         const Platform& platform, const Version& cuda, const Request& request) {
  const bool is_link_only =
      request.link_only && (manifest.product != toolkit_product || wheel_facts().library(name) != nullptr);
  Component component{.name = name,
                      .platform = platform.name,
                      .manifest = manifest,
                      .filter = is_link_only ? Filter::link_only : request.filter,
                      .forbids_wheel = request.forbids_wheels};
  component.loaded_from = request.loaded_from;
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
