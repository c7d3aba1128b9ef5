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
  if (requested.presence == ComponentRequest::Presence::incidental) {
    if (!source.empty()) {
      add_alone(requested.name, requested);
    }
    return;
  }
  if (!requested.is_required() && source.empty()) {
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
    check_pin(requested, source, verdict);
  }
  add(requested.name, requested);
  auto* named = find_first(selection_.components,
                           [&](const Component& one) { return one.name == source && one.platform == platform_.name; });
  if (named != nullptr && requested.is_required()) {
    named->demand = std::max(named->demand, demand_of(requested));
  }
}

void ToolkitParts::check_pin(const ComponentRequest& requested, const std::string& provider, Verdict& verdict) const {
  const auto version = Version::try_parse(manifest_->components.at(provider).version);
  if (comes_as_installer(selection_.release) &&
      (requested.pin.anchor().series() == selection_.release.series() || !requested.cuda.is_open())) {
    verdict.notes.push_back("an installer does not list its components' versions, so " + requested.typed +
                            " is not checked");
  } else if (version && requested.pin.holds(*version)) {
    return;
  } else if (requested.pin_is_a_preference) {
    // cudart names the release. A library is often pinned apart from it.
    const bool is_runtime = requested.name == "cuda_cudart";
    verdict.missed_preferences += is_runtime ? 2 : 1;
    if (is_runtime) {
      verdict.notes.push_back(fmt::format("no available release has cudart {}", requested.pin.text()));
    }
  } else {
    verdict.refusals.push_back(
        fmt::format("the toolkit's {} is not {}", short_name(requested.name), requested.pin.text()));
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

void ToolkitParts::add(const std::string& name, const ComponentRequest& item) {
  const std::pair visit(name, request_.contents_for(item));
  if (contains(visited_, visit)) {
    return;
  }
  visited_.push_back(visit);
  if (const auto* group = component_facts().group(name)) {
    for (const auto& member : group->members) {
      if (request_.leaves_out(member) && member != group->required) {
        continue;
      }
      if (group->is_whole && component_facts().group(member) == nullptr && is_gap(member, Gap::decisive)) {
        add_once(selection_.left_out, member);
      }
      add(member, item);
    }
    return;
  }
  if (provider(name).empty()) {
    is_gap(name, Gap::minor);
    return;
  }
  add_alone(name, item);
  const auto* info = component_facts().component(name);
  if (info == nullptr) {
    return;
  }
  for (const auto& dependency : info->needs) {
    if (dependency.range.holds(selection_.release)) {
      add(dependency.name, dependency_of(item));
    }
  }
  for (const auto& other : request_.runtime_only ? Strings{} : info->builds_with) {
    add(other, dependency_of(item));
  }
}

void ToolkitParts::add_alone(const std::string& name, const ComponentRequest& item) {
  const auto source = provider(name);
  const auto* info = component_facts().component(name);
  if (platform_.name != selection_.platform && info != nullptr && info->tool) {
    return;
  }
  auto* known = find_first(selection_.components,
                           [&](const Component& one) { return one.name == source && one.platform == platform_.name; });
  const auto* entry = manifest_ != nullptr ? &manifest_->components.at(source) : nullptr;
  auto added = make_component(source, entry, {toolkit_product, selection_.release.text()}, platform_,
                              selection_.release, request_.contents_for(item));
  added.demand = std::min(demand_of(item), Component::Demand::implied);
  if (known == nullptr) {
    selection_.components.push_back(std::move(added));
  } else if (added.demand != Component::Demand::incidental) {
    known->contents = known->contents.merged(added.contents);
    known->demand = std::max(known->demand, added.demand);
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
                         const Platform& platform, const Version& cuda, const Contents& contents) {
  Component component{.name = name, .platform = platform.name, .manifest = manifest, .contents = contents};
  if (entry != nullptr) {
    component.version = entry->version;
    component.title = entry->title;
    component.license = entry->license;
    component.archive = *entry->archive_for(platform.name, cuda);
  } else if (manifest.product != toolkit_product) {
    component.version = manifest.label;
  }
  if (contents.headers && contents != Contents::usual() && !component.is_library()) {
    component.contents = Contents::usual();
  }
  component.contents.static_libraries &= !component.archive.is_wheel();
  return component;
}

ComponentRequest dependency_of(const ComponentRequest& dependent) {
  return {.needs_only_stubs = dependent.needs_only_stubs};
}

Component::Demand demand_of(const ComponentRequest& requested) {
  using enum Component::Demand;
  if (!requested.is_required()) {
    return requested.presence == ComponentRequest::Presence::incidental ? incidental : implied;
  }
  // Sources may link a static library only on some systems, and Windows has hardly any.
  return requested.static_libraries == StaticLibraries::required && requested.why.empty() ? named_static : named;
}

}  // namespace cudaup
