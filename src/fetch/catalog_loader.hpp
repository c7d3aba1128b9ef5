#pragma once

#include <set>

#include "catalog/manifest.hpp"
#include "fetch/mirrors.hpp"

namespace cudaup {

// Fills a catalog from the cache and the mirrors.
class CatalogLoader {
 public:
  // Without a cache folder nothing is kept.
  CatalogLoader(const Mirrors& mirrors, std::optional<Path> cache, Reporter& reporter);

  // Reads these side by side, the listings alone if there are any, since they decide which manifests matter.
  // False where nothing could be added, which only happens offline.
  bool load(const std::set<ManifestId>& wanted);
  // Drops what came from the cache, so that it is fetched anew. False where nothing did.
  bool distrust_listings();
  bool distrust_manifests();

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }

 private:
  [[nodiscard]] std::optional<Path> cache_file(const Origin& origin, const ManifestId& id) const;
  void keep(const Origin& origin, const ManifestId& id, std::string_view text) const;
  std::optional<std::vector<Version>> listing_at(const Origin& origin, const ManifestId& id, int retries,
                                                 const Cancel& cancel);
  void load_listing(const ManifestId& id, const Cancel& cancel);
  // False where no mirror has it.
  bool fetch_manifest(const ManifestId& id, const Cancel& cancel);
  void load_manifest(const ManifestId& id, const Cancel& cancel);
  [[nodiscard]] bool can_reach_all() const;

  const Mirrors& mirrors_;
  std::optional<Path> cache_;
  Reporter& reporter_;
  std::mutex mutex_;
  Catalog catalog_;
  bool trust_listings_ = true;
  bool trust_manifests_ = true;
  std::atomic<bool> used_cached_listing_ = false;
};

}  // namespace cudaup
