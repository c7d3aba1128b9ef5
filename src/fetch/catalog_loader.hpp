#pragma once

#include <set>

#include "fetch/second_server.hpp"
#include "fetch/servers.hpp"
#include "resolve/catalog_view.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

// Fills a catalog from the cache and the mirrors.
//
// A mirror may hold only a part of a release, and may grow. So a manifest is first taken from the first mirror that has
// it, or from that mirror's cache. Only where it has a gap are the other mirrors asked, and the cached copy renewed.
class CatalogLoader {
 public:
  // Without a cache folder nothing is kept.
  CatalogLoader(const Mirrors& mirrors, Servers& servers, std::optional<Path> cache, Reporter& reporter);

  // Reads these side by side, the listings alone if there are any, since they decide which manifests matter.
  // False where nothing could be added, which only happens offline.
  bool load(const std::set<ManifestId>& wanted);
  // A minor gap renews only a copy that is a day old. False where there was nowhere further to look.
  bool fill(const Gaps& gaps);
  bool fill_all();

  // Whether a manifest lists this very archive for that component, which a lock can only claim.
  bool confirms(const Component& component, const Version& release);

  // Lists the releases that only NVIDIA's second server has. False where there are none, or they are listed already.
  bool add_second_servers_releases();

  // Drops what came from the cache, so that it is fetched anew. False where nothing did.
  bool distrust_listings();
  bool distrust_manifests();

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  // An object store answers 403 for what it lacks, so that is taken for absence. This is the first such answer.
  [[nodiscard]] const std::optional<Error>& denial() const { return denial_; }

 private:
  [[nodiscard]] std::optional<Path> cache_file(const Origin& origin, const ManifestId& id) const;

  std::optional<std::vector<Version>> listing_at(const Origin& origin, const ManifestId& id, int retries,
                                                 const Cancel& cancel);
  void load_wheels(const std::string& project, const Cancel& cancel);
  std::string known_packages_at(const Origin& origin, const std::string& platform, const Cancel& cancel);
  void load_packages(const std::string& platform, const Cancel& cancel);
  void load_listing(const ManifestId& id, const Cancel& cancel);

  [[nodiscard]] std::optional<Manifest> cached_manifest(const Origin& origin, const ManifestId& id) const;
  // From the first of these mirrors that has it. Empty where none has.
  std::optional<Manifest> fetch_manifest(const Mirrors& from, const ManifestId& id, const Cancel& cancel);
  std::optional<Manifest> manifest_on_second_server(const ManifestId& id, const Cancel& cancel);
  void load_manifest(const ManifestId& id, const Cancel& cancel);
  std::optional<Manifest> manifest_at(const Origin& origin, const ManifestId& id, Gap gap, const Cancel& cancel);
  void merge_all_mirrors(const ManifestId& id, Gap gap, const Cancel& cancel);
  void enter(const ManifestId& id, std::optional<Manifest> manifest);
  [[nodiscard]] bool can_reach_all() const;

  const Mirrors& mirrors_;
  Servers& servers_;
  std::optional<Path> cache_;
  Reporter& reporter_;
  SecondServer second_server_{mirrors_, reporter_};
  std::mutex apt_mutex_;  // one index answers for several libraries
  std::mutex mutex_;
  Catalog catalog_;
  Gaps looked_into_;
  std::map<std::pair<std::string, ManifestId>, std::optional<Manifest>> fetched_;  // in this run, by mirror
  std::optional<Error> denial_;
  bool trust_listings_ = true;
  bool trust_manifests_ = true;
  std::atomic<bool> used_cached_listing_ = false;
};

}  // namespace cudaup
