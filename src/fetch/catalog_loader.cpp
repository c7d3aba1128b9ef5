#include "fetch/catalog_loader.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "catalog/apt_index.hpp"
#include "catalog/wheels.hpp"
#include "fetch/document.hpp"
#include "fetch/page_cache.hpp"
#include "os/files.hpp"
#include "resolve/search.hpp"

namespace cudaup {
namespace {

constexpr std::size_t side_by_side = 8;

std::optional<Manifest> manifest_of_unlisted_archive(const ManifestId& id) {
  const auto* library = library_named(id.product);
  const auto* row = library == nullptr ? nullptr : find_first(library->unlisted, [&](const Library::Unlisted& one) {
    return one.label == id.label;
  });
  if (row == nullptr) {
    return std::nullopt;
  }
  Manifest manifest;
  auto& entry = manifest.components[library->components.front()];
  entry = {library->title, id.label.substr(0, id.label.find('-')), library->license};
  entry.archives[row->platform][""] = Archive::at(row->path, Sha256::parse(row->sha256), 0);
  return manifest;
}

}  // namespace

CatalogLoader::CatalogLoader(const Mirrors& mirrors, Servers& servers, std::optional<Path> cache, Reporter& reporter)
    : mirrors_(mirrors), servers_(servers), cache_(std::move(cache)), reporter_(reporter) {}

bool CatalogLoader::load(const std::set<ManifestId>& wanted) {
  const bool listings_first = std::ranges::any_of(wanted, [](const ManifestId& id) { return id.is_listing(); });
  std::vector<ManifestId> ids;
  std::copy_if(wanted.begin(), wanted.end(), std::back_inserter(ids),
               [&](const ManifestId& id) { return id.is_listing() == listings_first; });
  const auto before = catalog_.listings.size() + catalog_.manifests.size();
  parallel_for(ids.size(), side_by_side, Cancel::root(), [&](std::size_t index, const Cancel& cancel) {
    if (listings_first) {
      load_listing(ids[index], cancel);
    } else {
      load_manifest(ids[index], cancel);
    }
  });
  return catalog_.listings.size() + catalog_.manifests.size() > before;
}

bool CatalogLoader::fill(const Gaps& gaps) {
  std::vector<std::pair<ManifestId, Gap>> open;
  for (const auto& [id, gap] : gaps) {
    const auto earlier = looked_into_.find(id);
    const bool is_one_folder = mirrors_.origins.size() == 1 && !mirrors_.origins.front().url;
    if (!is_one_folder && !id.label.ends_with(wheel_label_ending) &&
        (earlier == looked_into_.end() || earlier->second < gap)) {
      looked_into_[id] = gap;
      open.emplace_back(id, gap);
    }
  }
  parallel_for(open.size(), side_by_side, Cancel::root(), [&](std::size_t index, const Cancel& cancel) {
    merge_all_mirrors(open[index].first, open[index].second, cancel);
  });
  return !open.empty();
}

bool CatalogLoader::confirms(const Component& component, const Version& release) {
  const auto& id = component.manifest;
  const auto is_listed = [&] {
    CatalogView view(catalog_);
    const auto* manifest =
        id.product == toolkit_product ? toolkit_manifest(release, view).manifest : view.manifest(id).manifest;
    if (manifest == nullptr || !manifest->components.contains(component.name) ||
        (id.product == toolkit_product && id.label != release.text())) {
      return false;
    }
    const auto& entry = manifest->components.at(component.name);
    const auto* archive = entry.archive_for(component.platform, release);
    auto listed = archive != nullptr ? *archive : Archive();
    listed.size = listed.size == 0 ? component.archive.size : listed.size;
    return listed == component.archive && entry.version == component.version;
  };
  if (component.archive.format == Archive::Format::deb) {
    load({{apt_listing(component.platform, id.product), ""}});
  }
  if (!component.archive.is_installer() && !catalog_.manifests.contains(id)) {
    load({id});
  }
  return is_listed() || (fill({{id, Gap::decisive}}) && is_listed());
}

bool CatalogLoader::fill_all() {
  Gaps gaps;
  for (const auto& [id, manifest] : catalog_.manifests) {
    gaps[id] = Gap::decisive;
  }
  return fill(gaps);
}

bool CatalogLoader::add_second_servers_releases() {
  const auto listing = catalog_.listings.find(toolkit_product);
  if (listing == catalog_.listings.end()) {
    return false;
  }
  auto& labels = listing->second;
  const auto before = labels.size();
  for (const auto& release : second_server_.releases_of(toolkit_product, Cancel::root())) {
    add_once(labels, release);
  }
  std::ranges::sort(labels);
  return labels.size() > before;
}

bool CatalogLoader::distrust_listings() {
  if (mirrors_.offline || !std::exchange(trust_listings_, false) || !used_cached_listing_) {
    return false;
  }
  catalog_.listings.clear();
  return true;
}

bool CatalogLoader::distrust_manifests() {
  if (mirrors_.offline || !std::exchange(trust_manifests_, false)) {
    return false;
  }
  catalog_.manifests.clear();
  std::erase_if(catalog_.listings, [](const auto& listing) {
    return !project_in(listing.first).empty() || !platform_of_apt_listing(listing.first).empty();
  });
  fetched_.clear();
  looked_into_.clear();
  return true;
}

std::optional<Path> CatalogLoader::cache_file(const Origin& origin, const ManifestId& id) const {
  if (!cache_ || !origin.url) {
    return std::nullopt;
  }
  const auto name = id.product + (id.is_listing() ? ".txt" : "-" + id.label + ".json");
  return *cache_ / fingerprint(origin.locate("/")) / name;
}

bool CatalogLoader::can_reach_all() const {
  return !mirrors_.offline ||
         std::ranges::none_of(mirrors_.origins, [](const Origin& origin) { return origin.url.has_value(); });
}

std::optional<Manifest> CatalogLoader::cached_manifest(const Origin& origin, const ManifestId& id) const {
  try {
    const auto text = trust_manifests_ ? read_cached(cache_file(origin, id)) : std::nullopt;
    return text ? std::optional(Manifest::parse(*text, id.product)) : std::nullopt;
  } catch (const Error& error) {
    reporter_.debug("the cached " + id.path() + " is damaged: " + error.summary());
    return std::nullopt;
  }
}

std::optional<Manifest> CatalogLoader::fetch_manifest(const Mirrors& from, const ManifestId& id, const Cancel& cancel) {
  const bool denied_is_missing = !CatalogView(catalog_).is_listed(id);
  for (std::size_t attempt = 0;; ++attempt) {
    Fetcher fetcher(from, reporter_, attempt);
    Document document(id.path());
    if (!fetcher.try_fetch(id.path(), document, cancel, denied_is_missing)) {
      const std::lock_guard lock(mutex_);
      denial_ = denial_ ? denial_ : fetcher.denial();
      return std::nullopt;
    }
    try {
      auto manifest = Manifest::parse(document.text, id.product);
      write_cached(cache_file(fetcher.origin(), id), document.text, reporter_);
      const std::lock_guard lock(mutex_);
      return fetched_[{fetcher.origin().locate(""), id}] = std::move(manifest);
    } catch (const Error& error) {
      if (!from.may_fetch_damaged_again(attempt + 1)) {
        throw unreadable_document(document, fetcher.origin().locate(id.path()), "a manifest", error);
      }
    }
  }
}

void CatalogLoader::enter(const ManifestId& id, std::optional<Manifest> manifest) {
  if (!manifest) {
    reporter_.debug("there is no " + id.path());
  }
  const std::lock_guard lock(mutex_);
  catalog_.manifests[id] = manifest ? std::make_shared<Manifest>(std::move(*manifest)) : nullptr;
}

std::optional<Manifest> CatalogLoader::manifest_on_second_server(const ManifestId& id, const Cancel& cancel) {
  const auto text = second_server_.manifest_text(id, cancel);
  if (!text) {
    return std::nullopt;
  }
  auto manifest =
      in_context("cannot read the manifest of " + id.label, [&] { return Manifest::parse(*text, id.product); });
  write_cached(cache_file(mirrors_.origins.front(), id), *text, reporter_);
  return manifest;
}

void CatalogLoader::load_manifest(const ManifestId& id, const Cancel& cancel) {
  if (auto unlisted = manifest_of_unlisted_archive(id); unlisted && !CatalogView(catalog_).is_listed(id)) {
    enter(id, std::move(unlisted));
    return;
  }
  if (id.label.ends_with(wheel_label_ending)) {
    enter(id, std::nullopt);  // It would have come with its listing.
    return;
  }
  for (const auto& origin : mirrors_.origins) {
    if (!origin.url && fs::exists(origin.folder / id.path())) {
      break;  // An earlier mirror goes before a later one's cache.
    }
    if (auto cached = cached_manifest(origin, id)) {
      enter(id, std::move(cached));
      return;
    }
  }
  try {
    auto manifest = fetch_manifest(mirrors_, id, cancel);
    enter(id, manifest ? std::move(manifest) : manifest_on_second_server(id, cancel));
  } catch (const Error& error) {
    // Offline it stays unknown, and the built-in data answers as far as it can.
    if (can_reach_all() || error.fault != Fault::network) {
      throw;
    }
  }
}

std::optional<Manifest> CatalogLoader::manifest_at(const Origin& origin, const ManifestId& id, Gap gap,
                                                   const Cancel& cancel) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = fetched_.find({origin.locate(""), id}); known != fetched_.end()) {
      return known->second;
    }
  }
  auto cached = cached_manifest(origin, id);
  const bool may_serve = cached && gap == Gap::minor && is_fresh(cache_file(origin, id).value(), false);
  if (may_serve || (origin.url && mirrors_.offline)) {
    return cached;
  }
  try {
    const Mirrors one{
        {origin}, mirrors_.offline, mirrors_.timeout, gap == Gap::decisive && !cached ? mirrors_.retries : 0};
    return fetch_manifest(one, id, cancel);
  } catch (const Error& error) {
    if (error.fault == Fault::interrupted) {
      throw;
    }
    reporter_.say(gap == Gap::decisive ? Reporter::Level::warning : Reporter::Level::debug,
                  "going on without the latest from one mirror: " + error.summary());
    return cached;
  }
}

void CatalogLoader::merge_all_mirrors(const ManifestId& id, Gap gap, const Cancel& cancel) {
  std::optional<Manifest> merged;
  for (const auto& origin : mirrors_.origins) {
    auto manifest = manifest_at(origin, id, gap, cancel);
    if (manifest && merged) {
      merged->fill_from(*manifest);
    } else if (manifest) {
      merged = std::move(manifest);
    }
  }
  if (merged) {
    enter(id, std::move(merged));
  }
}

}  // namespace cudaup
