#include "resolve/search.hpp"

#include <fmt/format.h>

#include <span>

#include "catalog/installers.hpp"
#include "catalog/releases.hpp"
#include "resolve/library_parts.hpp"
#include "resolve/toolkit_parts.hpp"

namespace cudaup {
namespace {

const std::vector<Version>& built_in_releases() {
  static const auto all = map_to(release_facts().releases, [](const auto& row) { return row.since; });
  return all;
}

bool is_exact(const Request& request) {
  return request.releases().single() != nullptr && request.releases().single()->size() >= 3;
}

// Only manifests tell which release has a component in that version, so the next few are fetched together.
void read_ahead(const Request& request, std::span<const Version> releases, CatalogView& catalog) {
  constexpr std::size_t at_once = 8;
  for (const auto& release : releases.first(std::min(at_once, releases.size()))) {
    if (!check_release(request, release).refused()) {
      toolkit_manifest(release, catalog);
    }
  }
}

// Few releases have a redist archive of it. The apt repository has one for each series.
void add_compat(const Platform& platform, ToolkitParts& toolkit, Selection& selection, CatalogView& catalog,
                Verdict& verdict) {
  if (!toolkit.offers(compat_component) && platform.name == selection.platform) {
    const Request only_compat{.components = {{.name = compat_component, .library = library_named("compat")}}};
    if (const auto packaged = choose_libraries(only_compat, selection.release, platform, catalog);
        !packaged.verdict.refused()) {
      append(selection.components, packaged.components);
      return;
    }
  }
  toolkit.add_requested({.name = compat_component}, verdict);
}

Selection select(const Request& request, const Version& release, const Manifest* manifest, CatalogView& catalog,
                 Verdict& verdict) {
  Selection selection{.release = release, .platform = platform_at(request.platform, release)->name};
  for (const auto& name : {request.platform, request.target}) {
    if (name.empty()) {
      continue;
    }
    const auto& platform = *platform_at(name, release);
    ToolkitParts toolkit(request, manifest, platform, selection, catalog);
    const auto separate = choose_libraries(request, release, platform, catalog);
    verdict.add(separate.verdict);
    append(selection.left_out, separate.left_out);
    // These go first, so that a separate cuBLAS takes the place of the toolkit's.
    selection.components.insert(selection.components.end(), separate.components.begin(), separate.components.end());
    for (const auto& requested : request.components) {
      if (requested.library == nullptr && requested.is_wanted_on(platform)) {
        toolkit.add_requested(requested, verdict);
      }
    }
    if (request.compat) {
      add_compat(platform, toolkit, selection, catalog, verdict);
    }
    for (const auto& need : separate.toolkit_needs) {
      toolkit.add(need.name, need);
    }
  }
  for (const auto& component : selection.components) {
    if (request.leaves_out(component.name)) {
      verdict.refusals.push_back(short_name(component.name) + " cannot be left out, as another component needs it");
    }
  }
  return selection;
}

// A name that the built-in data lacks is only looked for in the release that would be chosen without it.
void check_names_exist(const Request& request, const Manifest& manifest) {
  for (const auto& requested : request.components) {
    if (requested.library == nullptr && !requested.name.empty() &&
        component_facts().component(requested.name) == nullptr && component_facts().group(requested.name) == nullptr &&
        !manifest.components.contains(requested.name)) {
      throw unknown_component(requested.typed).with(Detail::unknown_component);
    }
  }
}

std::optional<Plan> plan_release(const Request& request, const Version& release, CatalogView& catalog,
                                 Verdict& verdict) {
  const auto assumed_before = catalog.assumed;
  const auto [exists, manifest] = toolkit_manifest(release, catalog);
  if (!exists) {
    verdict.refusals.push_back("a release that would fit has no manifest on the server or mirror");
    if (catalog.is_listed({toolkit_product, release.text()})) {
      verdict.gaps.emplace_back("the mirror lists it and has no manifest for it");
    }
    return std::nullopt;
  }
  if (manifest != nullptr && !catalog.is_closed()) {
    check_names_exist(request, *manifest);
  }
  Plan plan{.selection = select(request, release, manifest, catalog, verdict)};
  if (plan.selection.components.empty() && !request.components.empty() && !verdict.refused()) {
    verdict.refusals.push_back("none of these components is published for " + request.platform);
  }
  if (verdict.refused()) {
    // What is assumed is always the best case, so reading this release's manifest would not save it.
    if (const ManifestId id{toolkit_product, release.text()}; !assumed_before.contains(id)) {
      catalog.assumed.erase(id);
    }
    return std::nullopt;
  }
  plan.selection.sort();
  std::ranges::sort(plan.selection.left_out);
  if (const auto& names = plan.selection.left_out; !names.empty()) {
    verdict.notes.push_back(
        fmt::format("the mirror lacks these parts of CUDA {}, which are left out until it has them: {}", release.text(),
                    join(map_to(names, short_name), ", ")));
  }
  plan.doubtful = !verdict.doubts.empty();
  plan.missed_preferences = verdict.missed_preferences;
  plan.code = request.arch.targets_in(release);
  plan.target = request.target.empty() ? "" : platform_at(request.target, release)->name;
  if (request.driver) {
    const auto support = driver_support(request, release);
    plan.driver = request.compat && support != DriverSupport::full ? DriverSupport::forward : support;
  }
  if (const auto& last = release_facts().newest(); release > last) {
    verdict.notes.push_back(
        fmt::format("CUDA {} is newer than this cudaup, which assumes that it has the same requirements as {}",
                    release.text(), last.text()));
  }
  for (const auto* list : {&request.arch.warnings, &std::as_const(verdict).doubts, &std::as_const(verdict).notes}) {
    plan.warnings.insert(plan.warnings.end(), list->begin(), list->end());
  }
  return plan;
}

}  // namespace

bool pins_the_toolkit(const Request& request) {
  return std::ranges::any_of(request.components,
                             [](const ComponentRequest& one) { return one.library == nullptr && !one.pin.is_open(); });
}

CatalogView::Lookup toolkit_manifest(const Version& release, CatalogView& catalog) {
  if (catalog.is_closed() || !comes_as_installer(release)) {
    return catalog.manifest({toolkit_product, release.text()});
  }
  const auto found = installer_facts().manifests.find(release.text());
  const bool exists = found != installer_facts().manifests.end();
  return {exists, exists ? &found->second : nullptr};
}

std::vector<Version> candidate_releases(const Request& request, CatalogView& catalog) {
  if (is_exact(request)) {
    const auto& exact = *request.releases().single();
    return exact < built_in_releases().front() ? std::vector<Version>{} : std::vector{exact};
  }
  const auto& listed = catalog.labels(toolkit_product, built_in_releases());
  std::vector<Version> releases;
  // No listing names the installers. They count where the listing has their series, or nothing else that fits.
  std::vector<Version> unlisted;
  for (const auto& release : built_in_releases()) {
    if (!catalog.is_closed() && comes_as_installer(release) && request.releases().holds(release)) {
      const auto is_sibling = [&](const Version& label) { return label[0] == release[0] && label[1] == release[1]; };
      (std::ranges::any_of(listed, is_sibling) ? releases : unlisted).push_back(release);
    }
  }
  std::copy_if(listed.begin(), listed.end(), std::back_inserter(releases), [&](const Version& label) {
    return request.releases().holds(label) && label.suffix().empty() &&
           (catalog.is_closed() || !comes_as_installer(label));
  });
  if (releases.empty()) {
    releases = std::move(unlisted);
  }
  if (!request.oldest) {
    std::reverse(releases.begin(), releases.end());
  }
  return releases;
}

Search search(const Request& request, CatalogView& catalog) {
  const auto releases = candidate_releases(request, catalog);
  std::vector<Verdict> verdicts;
  std::vector<std::size_t> doubtful;
  Search result;
  std::size_t chosen = releases.size();
  // Gives whether the search is over: no other release could miss fewer preferences.
  const auto settle = [&](std::size_t index) {
    auto plan = plan_release(request, releases[index], catalog, verdicts[index]);
    if (plan && (!result.plan || plan->missed_preferences < result.plan->missed_preferences)) {
      result.plan = std::move(plan);
      chosen = index;
    }
    return result.plan && result.plan->missed_preferences == 0;
  };
  for (std::size_t i = 0; i < releases.size(); ++i) {
    verdicts.push_back(check_release(request, releases[i]));
    if (!verdicts.back().refused() && !verdicts.back().doubts.empty()) {
      doubtful.push_back(i);
    } else if (!verdicts.back().refused() && settle(i)) {
      if (i > 0 && !result.plan.value().is_complete() && pins_the_toolkit(request)) {
        read_ahead(request, std::span(releases).subspan(i), catalog);
      }
      break;
    }
  }
  if (!result.plan) {
    std::stable_sort(doubtful.begin(), doubtful.end(), [&](std::size_t a, std::size_t b) {
      return verdicts[a].doubts.size() < verdicts[b].doubts.size();
    });
    find_first(doubtful, settle);
  }
  for (std::size_t i = 0; i < chosen; ++i) {
    if (result.plan && !verdicts[i].gaps.empty() && !catalog.is_closed()) {
      result.plan->warnings.push_back(
          fmt::format("CUDA {} is passed over, as {}", releases[i].text(), verdicts[i].gaps.front()));
    }
    auto reasons = verdicts[i].refused() ? verdicts[i].refusals : verdicts[i].doubts;
    if (reasons.empty()) {
      reasons.emplace_back("its components are not of the versions that --for found");
    }
    result.passed_over.push_back({releases[i], std::move(reasons)});
  }
  return result;
}

}  // namespace cudaup
