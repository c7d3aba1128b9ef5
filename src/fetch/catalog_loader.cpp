#include "fetch/catalog_loader.hpp"

#include "base/parallel.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largest_document = 8 * mebibyte;  // NVIDIA's largest manifest has 60 kB.

// A document may change between attempts, so each starts it over.
class Document : public Receiver {
 public:
  explicit Document(std::string path) : path_(std::move(path)) {}

  std::pair<std::uint64_t, std::uint64_t> wanted() override {
    text.clear();
    return {0, 0};
  }

  bool take(std::string_view bytes) override {
    if (text.size() + bytes.size() > largest_document) {
      throw Error(Fault::integrity, path_ + " is larger than the limit of 8 MiB", "check the mirror's address");
    }
    text += bytes;
    return true;
  }

  std::string text;

 private:
  std::string path_;
};

std::optional<std::string> read_cached(const std::optional<Path>& file) {
  try {
    return file ? os::read_file(*file, largest_document) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_fresh(const Path& file, bool is_empty) {
  // That there was no listing is soon asked again: it may have been a login page or a mirror being filled.
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(file);
  return age > -1min && age < (is_empty ? 10min : 24h);
}

}  // namespace

CatalogLoader::CatalogLoader(const Mirrors& mirrors, std::optional<Path> cache, Reporter& reporter)
    : mirrors_(mirrors), cache_(std::move(cache)), reporter_(reporter) {}

bool CatalogLoader::load(const std::set<ManifestId>& wanted) {
  constexpr std::size_t side_by_side = 8;
  const bool listings_first = std::ranges::any_of(wanted, [](const ManifestId& id) { return id.is_listing(); });
  std::vector<ManifestId> ids;
  std::copy_if(wanted.begin(), wanted.end(), std::back_inserter(ids),
               [&](const ManifestId& id) { return id.is_listing() == listings_first; });
  const auto before = catalog_.listings.size() + catalog_.manifests.size();
  parallel_for(ids.size(), side_by_side, Cancel::root(), [&](std::size_t index, const Cancel& cancel) {
    listings_first ? load_listing(ids[index], cancel) : load_manifest(ids[index], cancel);
  });
  return catalog_.listings.size() + catalog_.manifests.size() > before;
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
  return true;
}

std::optional<Path> CatalogLoader::cache_file(const Origin& origin, const ManifestId& id) const {
  if (!cache_ || !origin.url) {
    return std::nullopt;
  }
  const auto name = id.product + (id.is_listing() ? ".txt" : "-" + id.label + ".json");
  return *cache_ / fingerprint(origin.locate("/")) / name;
}

void CatalogLoader::keep(const Origin& origin, const ManifestId& id, std::string_view text) const {
  try {
    if (const auto file = cache_file(origin, id)) {
      os::replace_file(*file, text, os::Durability::cache);
    }
  } catch (const Error& error) {
    reporter_.debug("not cached: " + error.summary());
  }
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
  keep(origin, id,
       join(map_to(labels,
                   [&](const Version& label) {
                     return ManifestId{id.product, label.text()}.path();
                   }),
            "\n"));
  return labels;
}

void CatalogLoader::load_listing(const ManifestId& id, const Cancel& cancel) {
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

bool CatalogLoader::fetch_manifest(const ManifestId& id, const Cancel& cancel) {
  const auto tries = std::max<std::size_t>(2, mirrors_.origins.size());
  for (std::size_t attempt = 0;; ++attempt) {
    Fetcher fetcher(mirrors_, reporter_, attempt);
    Document document(id.path());
    if (!fetcher.try_fetch(id.path(), document, cancel)) {
      return false;
    }
    try {
      auto manifest = std::make_shared<Manifest>(Manifest::parse(document.text, id.product));
      keep(fetcher.origin(), id, document.text);
      const std::lock_guard lock(mutex_);
      catalog_.manifests[id] = std::move(manifest);
      return true;
    } catch (const Error& error) {
      if (attempt + 1 == tries) {
        const bool is_page = trim(document.text).starts_with('<');
        throw Error(is_page ? Fault::network : Fault::integrity,
                    fetcher.origin().locate(id.path()) + " is not a manifest",
                    "check the mirror's address, and whether a proxy or a login page stands in the way")
            .because(is_page ? "it is an HTML page" : error.summary());
      }
    }
  }
}

void CatalogLoader::load_manifest(const ManifestId& id, const Cancel& cancel) {
  for (const auto& origin : mirrors_.origins) {
    if (!origin.url && fs::exists(origin.folder / id.path())) {
      break;  // An earlier mirror goes before a later one's cache.
    }
    if (const auto cached = trust_manifests_ ? read_cached(cache_file(origin, id)) : std::nullopt) {
      try {
        auto manifest = std::make_shared<Manifest>(Manifest::parse(*cached, id.product));
        const std::lock_guard lock(mutex_);
        catalog_.manifests[id] = std::move(manifest);
        return;
      } catch (const Error& error) {
        reporter_.debug("the cached " + id.path() + " is damaged: " + error.summary());
      }
    }
  }
  try {
    if (!fetch_manifest(id, cancel)) {
      reporter_.debug("there is no " + id.path());
      const std::lock_guard lock(mutex_);
      catalog_.manifests[id] = nullptr;
    }
  } catch (const Error& error) {
    // Offline it stays unknown, and the built-in data answers as far as it can.
    if (can_reach_all() || error.fault != Fault::network) {
      throw;
    }
  }
}

}  // namespace cudaup
