// The part of CatalogLoader that finds out which versions exist: from redist folders, wheel indexes and apt indexes.
#include <fmt/format.h>

#include "catalog/apt_index.hpp"
#include "catalog/libraries.hpp"
#include "catalog/wheels.hpp"
#include "fetch/apt_repository.hpp"
#include "fetch/catalog_loader.hpp"
#include "fetch/document.hpp"
#include "fetch/page_cache.hpp"

namespace cudaup {

std::optional<std::vector<Version>> CatalogLoader::listing_at(const Origin& origin, const ManifestId& id, int retries,
                                                              const Cancel& cancel) {
  const auto file = cache_file(origin, id);
  const auto cached = read_cached(file);
  if (origin.url && mirrors_.offline) {
    return cached ? std::optional(labels_in_listing(*cached)) : std::nullopt;
  }
  if (file && cached && trust_listings_ && is_fresh(*file, cached->empty())) {
    used_cached_listing_ = true;
    return labels_in_listing(*cached);
  }
  const Mirrors one{{origin}, mirrors_.offline, mirrors_.timeout, cached ? 0 : retries};
  Fetcher fetcher(one, reporter_);
  std::vector<Version> labels;
  try {
    // An object store has no page for a folder, only the file that `cudaup mirror` wrote.
    for (const auto& path : {id.path(), id.path() + "index.html"}) {
      if (Document page(path); labels.empty() && fetcher.try_fetch(path, page, cancel, true)) {
        labels = labels_in_listing(page.text);
      }
    }
  } catch (const Error& error) {
    if (!cached || error.fault != Fault::network) {
      throw;
    }
    reporter_.warn("using an earlier list of releases: " + error.summary());
    return labels_in_listing(*cached);
  }
  write_cached(cache_file(origin, id),
               join(map_to(labels,
                           [&](const Version& label) {
                             return ManifestId{id.product, label.text()}.path();
                           }),
                    "\n"),
               reporter_);
  return labels;
}

// Each version of a project's wheels stands for a manifest of its library.
void CatalogLoader::load_wheels(const std::string& project, const Cancel& cancel) {
  const auto major = static_cast<std::uint32_t>(parse_number(split_off_number(project).second).value_or(0));
  const auto* row = find_first(wheel_facts().libraries, [&](const auto& one) {
    return one.project_for(major) == project || one.project == project;
  });
  const auto* library =
      find_first(libraries(), [&](const Library& one) { return one.components.front() == row->component; });
  const auto variant = major == 0 ? "" : fmt::format("cuda{}", major);
  std::map<Version, Manifest> manifests;
  for (const auto& wheel : servers_.wheels_of(
           project, trust_listings_ && trust_manifests_ ? Servers::Pages::recent : Servers::Pages::fresh, cancel)) {
    auto& entry = manifests[wheel.version].components[row->component];
    entry.title = library->title;
    entry.version = wheel.version.text();
    entry.is_yanked = wheel.is_yanked;
    entry.defect = wheel.sha256.hex().empty() ? std::optional(lacks_digest(wheel)) : std::nullopt;
    entry.archives[wheel.platform][variant] = Archive::at(wheel_folder(project) + wheel.file, wheel.sha256, 0);
  }
  const std::lock_guard lock(mutex_);
  used_cached_listing_ = true;
  auto& labels = catalog_.listings[wheel_folder(project)];
  labels.clear();
  for (auto& [version, manifest] : manifests) {
    labels.push_back(
        Version::parse(fmt::format("{}-{}{}", version.text(), variant.empty() ? "any" : variant, wheel_label_ending)));
    catalog_.manifests[{library->product, labels.back().text()}] = std::make_shared<Manifest>(std::move(manifest));
  }
}

std::string CatalogLoader::known_packages_at(const Origin& origin, const std::string& platform, const Cancel& cancel) {
  const auto file = cache_file(origin, {"apt-" + platform, ""});
  const auto cached = read_cached(file);
  const bool may_serve = file && cached && trust_listings_ && trust_manifests_ && is_fresh(*file, cached->empty());
  if (may_serve || (origin.url && mirrors_.offline)) {
    used_cached_listing_ = true;
    return cached.value_or("");
  }
  try {
    const Mirrors one{{origin}, mirrors_.offline, mirrors_.timeout, cached ? 0 : mirrors_.retries};
    auto packages = fetch_known_packages(one, platform, reporter_, cancel);
    write_cached(file, packages, reporter_);
    return packages;
  } catch (const Error& error) {
    if (error.fault != Fault::network || (!cached && &origin == &mirrors_.origins.back())) {
      throw;
    }
    reporter_.warn("going on without the latest apt index of one mirror: " + error.summary());
    return cached.value_or("");
  }
}

// Each version of a library's packages stands for a manifest of that library.
void CatalogLoader::load_packages(const std::string& platform, const Cancel& cancel) {
  const std::lock_guard only_reader(apt_mutex_);
  std::unique_lock lock(mutex_);
  if (catalog_.listings.contains(apt_listing(platform, libraries().front().product))) {
    return;
  }
  lock.unlock();
  std::string packages;
  for (auto origin = mirrors_.origins.begin(); origin != mirrors_.origins.end() && packages.empty(); ++origin) {
    packages = known_packages_at(*origin, platform, cancel);
  }
  lock.lock();
  for (const auto& library : libraries()) {
    catalog_.listings[apt_listing(platform, library.product)];
  }
  for (auto& [id, manifest] : manifests_of_packages(packages, platform)) {
    auto& labels = catalog_.listings[apt_listing(platform, id.product)];
    labels.push_back(Version::parse(id.label));
    std::ranges::stable_sort(labels);
    auto& known = catalog_.manifests[id];
    if (known) {
      manifest.fill_from(*known);  // It may have another platform's.
    }
    known = std::make_shared<Manifest>(std::move(manifest));
  }
}

void CatalogLoader::load_listing(const ManifestId& id, const Cancel& cancel) {
  if (const auto platform = platform_of_apt_listing(id.product); !platform.empty()) {
    load_packages(platform, cancel);
    return;
  }
  if (const auto project = project_in(id.product); !project.empty()) {
    load_wheels(project, cancel);
    return;
  }
  std::string names;
  std::optional<Error> failure;
  bool answered = false;
  for (const auto& origin : mirrors_.origins) {
    try {
      // A mirror that is down is not waited for while another may answer.
      const bool is_last_hope = !answered && &origin == &mirrors_.origins.back();
      for (const auto& label :
           listing_at(origin, id, is_last_hope ? mirrors_.retries : 0, cancel).value_or(std::vector<Version>{})) {
        names += ManifestId{id.product, label.text()}.path() + "\n";
      }
      answered = true;
    } catch (const Error& error) {
      if (error.fault != Fault::network) {
        throw;
      }
      failure = failure ? failure->because(error.causes.back()) : error;
    }
  }
  if (failure && !answered) {
    throw Error(*failure);
  }
  if (failure) {
    reporter_.warn("going on without one mirror's releases: " + failure->summary());
  }
  const std::lock_guard lock(mutex_);
  catalog_.listings[id.product] = labels_in_listing(names);
}

}  // namespace cudaup
