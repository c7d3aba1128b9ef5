#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "fetch/wheel_index.hpp"

namespace cudaup {

// Where archives can be fetched: on the mirrors, and for wheels through the indexes. Any thread may ask.
// What an index listed is cached, without its links, which may be signed.
class Servers {
 public:
  enum class Pages : std::uint8_t { cached_only, recent, fresh };
  // Which servers may fail without failing the command.
  enum class Patience : std::uint8_t {
    quick,        // NVIDIA's index after one short try, and one of several mirrors
    for_indexes,  // only one of several mirrors
    for_all,      // none
  };
  struct Extent {
    std::uint64_t size = 0;  // zero where the server does not tell
    bool has_ranges = true;
  };

  // Without a cache folder nothing is kept.
  Servers(const Mirrors& mirrors, std::vector<WheelIndex> indexes, std::optional<Path> cache, Reporter& reporter);

  void set_patience(Patience patience) { patience_ = patience; }

  // Of all indexes. Of each version, the one to prefer comes last. One that has no digest is kept, to be refused by
  // name.
  std::vector<WheelLink> wheels_of(const std::string& project, Pages pages, const Cancel& cancel);
  // The best that fits, from the first index that has one. One with no SHA-256 is Fault::integrity.
  std::optional<Archive> find_wheel(const std::string& project, const std::function<bool(const WheelLink&)>& fits,
                                    Pages pages, const Cancel& cancel);
  // False only where every index was asked, and none lists a file of this name.
  bool lists(const Archive& wheel, const Cancel& cancel);
  // Of a wheel or a zip. Empty where it is listed and not there, where NVIDIA's index was given up on, and offline.
  std::optional<Extent> measure(const Archive& zip, const Cancel& cancel);
  // Whether a mirror has this file, which a manifest may list all the same. Offline, it is taken to be there.
  bool has(const Archive& archive, const Cancel& cancel);
  // As `measure` once found it.
  [[nodiscard]] std::uint64_t known_size(const Archive& wheel) const;
  // A wheel that no index lists is Fault::network, and one that is listed with another digest is Fault::integrity.
  Address address_of(const Archive& archive, const Cancel& cancel);
  // To be shown. It asks no server.
  [[nodiscard]] std::string shown_address(const Archive& archive);

  // Whether a wheel may be missing only because an index was not reached.
  [[nodiscard]] bool went_without_an_index();
  // The one that the user named, if any.
  [[nodiscard]] const WheelIndex* named_index() const;

 private:
  [[nodiscard]] bool is_dispensable(const WheelIndex& index) const;
  [[nodiscard]] Mirrors settings_for(const WheelIndex& index) const;
  void go_without(const WheelIndex& index, const Error& error);
  WheelIndex::Page page_at(const WheelIndex& index, const std::string& project, const Mirrors& settings,
                           const Cancel& cancel);
  std::vector<WheelLink> wheels_at(const WheelIndex& index, const std::string& project, Pages pages,
                                   const Cancel& cancel);
  void add_digest_of_local_file(const WheelIndex& index, WheelLink& wheel, const Cancel& cancel);
  std::pair<const WheelIndex*, Origin> place_of(const Archive& wheel, const Cancel& cancel);
  [[nodiscard]] std::optional<Path> cache_file(const std::string& folder, const std::string& name) const;
  [[nodiscard]] std::optional<Path> cached_page_file(const WheelIndex& index, const std::string& project) const;

  const Mirrors& mirrors_;
  std::vector<WheelIndex> indexes_;
  std::optional<Path> cache_;
  Reporter& reporter_;
  Patience patience_ = Patience::quick;
  std::mutex mutex_;
  std::map<std::pair<const WheelIndex*, std::string>, WheelIndex::Page> fetched_;
  std::set<const WheelIndex*> unreachable_;
};

Error lacks_digest(const WheelLink& wheel);

}  // namespace cudaup
