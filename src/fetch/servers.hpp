#pragma once

#include <mutex>
#include <set>

#include "catalog/manifest.hpp"
#include "catalog/wheels.hpp"
#include "fetch/mirrors.hpp"

namespace cudaup {

// Somewhere with a page of wheels for each project, as PEP 503 has it.
struct WheelIndex {
  // The one that was given, or NVIDIA's where no mirror was, and then the mirrors' own.
  static std::vector<WheelIndex> all_for(const std::optional<std::string>& given, const Strings& mirrors);

  // To be shown. The page may link elsewhere.
  [[nodiscard]] std::string usual_address(const Archive& wheel) const;

  Origin origin;
  bool is_a_mirror = false;
};

// Where archives can be had: on the mirrors, and for wheels through the indexes. Any thread may ask.
//
// To choose a wheel, an index gets one short try. What it listed is cached, without its links, which may be signed.
class Servers {
 public:
  enum class Pages : std::uint8_t { cached_only, recent, fresh };
  struct Extent {
    std::uint64_t size = 0;  // zero where the server does not tell
    bool has_ranges = true;
  };

  // Without a cache folder nothing is kept.
  Servers(const Mirrors& mirrors, std::vector<WheelIndex> indexes, std::optional<Path> cache, Reporter& reporter);

  // Of each version, the one to prefer comes last.
  std::vector<WheelLink> wheels_of(const std::string& project, Pages pages, const Cancel& cancel);
  // Empty where it is listed and not there.
  std::optional<Extent> measure(const Archive& wheel, const Cancel& cancel);
  // As `measure` once found it.
  [[nodiscard]] std::uint64_t known_size(const Archive& wheel) const;
  // A wheel that no index lists is Fault::network, and one that is listed with another digest is Fault::integrity.
  Address address_of(const Archive& archive, const Cancel& cancel);

  // To be shown. It asks no server.
  [[nodiscard]] std::string shown_address(const Archive& archive);

  // From now on no index lists anything. False where that was so already.
  bool give_up_wheels() { return !has_given_up_.exchange(true); }

 private:
  struct Page {
    std::vector<WheelLink> wheels;
    std::optional<Url> redirected_to;
  };

  Page fetch_page(const WheelIndex& index, const std::string& project, bool is_needed, const Cancel& cancel);
  std::vector<WheelLink> wheels_at(const WheelIndex& index, const std::string& project, Pages pages,
                                   const Cancel& cancel);
  [[nodiscard]] std::optional<Path> page_file(const WheelIndex& index, const std::string& project) const;
  [[nodiscard]] std::optional<Path> size_file(const Archive& wheel) const;

  const Mirrors& mirrors_;
  std::vector<WheelIndex> indexes_;
  std::optional<Path> cache_;
  Reporter& reporter_;
  std::mutex mutex_;
  std::map<std::pair<const WheelIndex*, std::string>, Page> fetched_;
  std::set<const WheelIndex*> unreachable_;
  std::atomic<bool> has_given_up_ = false;
};

}  // namespace cudaup
