#pragma once

#include <set>

#include "catalog/manifest.hpp"

namespace cudaup {

// The manifests that lacked something, and how much it was missed.
enum class Gap : std::uint8_t { minor, decisive };
using Gaps = std::map<ManifestId, Gap>;

// Reads a catalog, and notes each thing that it had to assume because the catalog does not hold it yet.
class CatalogView {
 public:
  struct Lookup {
    bool exists;
    const Manifest* manifest;  // null where it has not been read
  };

  explicit CatalogView(const Catalog& catalog) : catalog_(catalog) {}

  // Oldest first.
  const std::vector<Version>& labels(const std::string& product, const std::vector<Version>& built_in) {
    static const std::vector<Version> none;
    const auto found = catalog_.listings.find(product);
    if (found == catalog_.listings.end() && !catalog_.closed) {
      assumed.insert({product, ""});
    }
    const bool is_listed = found != catalog_.listings.end() && !found->second.empty();
    return is_listed ? found->second : catalog_.closed ? none : built_in;
  }

  Lookup manifest(const ManifestId& id) {
    if (const auto found = catalog_.manifests.find(id); found != catalog_.manifests.end()) {
      return {found->second != nullptr, found->second.get()};
    }
    if (!catalog_.closed) {
      assumed.insert(id);
    }
    return {!catalog_.closed, nullptr};
  }

  [[nodiscard]] bool is_listed(const ManifestId& id) const {
    const auto listing = catalog_.listings.find(id.product);
    const auto is_it = [&](const Version& label) { return label.text() == id.label; };
    return listing != catalog_.listings.end() && std::ranges::any_of(listing->second, is_it);
  }

  [[nodiscard]] bool is_closed() const { return catalog_.closed; }

  // An installed toolkit may lack only what it was known to lack.
  [[nodiscard]] bool may_leave_out(const std::string& component) const {
    return !catalog_.closed || contains(catalog_.left_out, component);
  }

  void note_gap(const ManifestId& id, Gap gap) {
    auto& known = gaps.try_emplace(id, gap).first->second;
    known = std::max(known, gap);
  }

  std::set<ManifestId> assumed;
  Gaps gaps;

 private:
  const Catalog& catalog_;
};

}  // namespace cudaup
