#include "app/sources.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "fetch/download.hpp"
#include "store/link_parts.hpp"

namespace cudaup {
namespace {

bool is_stored(const Component& component, const std::vector<Store>& stores) {
  return !component.archive.path.empty() &&
         std::ranges::any_of(stores, [&](const Store& store) { return store.seems_to_have(component); });
}

bool may_come_as_wheel(const Component& component) {
  const bool is_open =
      !component.is_locked && !component.forbids_wheel && !component.wheel && !component.archive.path.empty();
  return is_open && (component.filter != Filter::none || component.archive.is_wheel()) &&
         !component.archive.is_installer() && wheel_facts().platforms.contains(component.platform) &&
         wheel_facts().library(component.name) != nullptr;
}

std::optional<Archive> listed_wheel(const Component& component, const Version& release, Servers::Pages pages,
                                    Servers& servers, const Cancel& cancel) {
  if (component.archive.is_wheel()) {
    return component.archive;
  }
  const auto& facts = *wheel_facts().library(component.name);
  const auto project = facts.project_for(release[0]);
  const auto version = Version::try_parse(component.version).value_or(Version{});
  std::optional<Archive> best;
  for (const auto& wheel : servers.wheels_of(project, pages, cancel)) {
    if (wheel.platform == component.platform && wheel.is_version(version, facts.version_numbers)) {
      best = Archive::at(wheel_folder(project) + wheel.file, wheel.sha256, 0);
    }
  }
  return best;
}

void choose_source(Component& component, const Version& release, const std::vector<Store>& stores, Servers& servers,
                   const Cancel& cancel) {
  if (!stores.empty()) {
    if (!component.archive.is_wheel() && is_stored(component, stores)) {
      return;
    }
    component.wheel = listed_wheel(component, release, Servers::Pages::cached_only, servers, cancel);
    if (component.wheel && is_stored(component, stores)) {
      component.wheel->size = servers.known_size(*component.wheel);
      return;
    }
  }
  component.wheel = listed_wheel(component, release, Servers::Pages::fresh, servers, cancel);
  const auto extent = component.wheel ? servers.measure(*component.wheel, cancel) : std::nullopt;
  if (!extent || !component.wheel) {
    component.wheel.reset();
    return;
  }
  component.wheel->size = extent->size;
  component.lacks_ranges = !extent->has_ranges || extent->size == 0;
}

void for_each_of(Selection& selection, const std::function<bool(const Component&)>& is_meant,
                 const std::function<void(Component&, const Cancel&)>& work) {
  std::vector<Component*> meant;
  for (auto& component : selection.components) {
    if (is_meant(component)) {
      meant.push_back(&component);
    }
  }
  parallel_for(meant.size(), 2 * downloads_at_once, Cancel::root(),
               [&](std::size_t i, const Cancel& cancel) { work(*meant[i], cancel); });
}

}  // namespace

void choose_sources(Selection& selection, const Selection* tree, const std::vector<Store>& stores, Context& context) {
  if (tree != nullptr) {
    selection.take_sources_of(*tree);
  }
  const auto is_open = [&](const Component& one) {
    return may_come_as_wheel(one) && (tree == nullptr || !tree->covers(one));
  };
  auto& servers = context.servers();
  for_each_of(selection, is_open, [&](Component& component, const Cancel& cancel) {
    choose_source(component, selection.release, stores, servers, cancel);
  });
}

void pin_link_parts(Selection& selection, Context& context) {
  const auto is_unpinned = [](const Component& one) { return one.comes_by_ranges() && one.taken.hex().empty(); };
  auto& servers = context.servers();
  for_each_of(selection, is_unpinned, [&](Component& component, const Cancel& cancel) {
    Progress unshown;
    const auto parts = in_context("cannot pin " + component.name, [&] {
      return fetch_link_parts(component, servers, unshown, context.reporter, cancel);
    });
    if (parts) {
      component.taken = parts->digest;
    } else {
      context.reporter.warn(fmt::format("{} for {} cannot be had in parts, so installs from this lock fetch all of it",
                                        component.name, component.platform));
    }
  });
}

std::uint64_t download_size(const Selection& selection, const Selection* tree, const std::vector<Store>& stores) {
  auto missing = selection;
  std::erase_if(missing.components, [&](const Component& one) {
    return (tree != nullptr && tree->covers(one)) || (is_stored(one, stores));
  });
  return missing.download_size();
}

std::string advice_on_filters(const Selection& selection, std::uint64_t download_size) {
  std::uint64_t libraries = 0;
  for (const auto& component : selection.components) {
    const bool is_whole_library = component.filter == Filter::none && !component.forbids_wheel &&
                                  wheel_facts().library(component.name) != nullptr;
    libraries += is_whole_library && wheel_facts().platforms.contains(component.platform) ? component.archive.size : 0;
  }
  if (libraries < 100 * mebibyte || libraries > download_size || libraries < download_size / 2) {
    return "";
  }
  return fmt::format(
      "tip: {} of this is libraries; --no-static fetches a third less of them, several times faster, and --link-only "
      "almost none",
      human_bytes(libraries));
}

}  // namespace cudaup
