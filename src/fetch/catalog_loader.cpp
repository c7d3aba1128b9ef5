#include "fetch/catalog_loader.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "catalog/apt_index.hpp"
#include "catalog/wheels.hpp"
#include "fetch/apt_repository.hpp"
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
        const bool is_page = trim(document.text).starts_with('<');
        throw Error(is_page ? Fault::network : Fault::integrity,
                    fetcher.origin().locate(id.path()) + " is not a manifest",
                    "check the mirror's address, and whether a proxy or a login page stands in the way")
            .because(is_page ? "it is an HTML page" : error.summary());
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
