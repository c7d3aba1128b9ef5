#pragma once

#include "base/json.hpp"
#include "catalog/layout.hpp"
#include "catalog/manifest.hpp"

namespace cudaup {

struct Component {
  std::string name;
  std::string version;
  std::string title;
  std::string license;
  std::string platform;
  ManifestId manifest;
  Archive archive;  // has no path where the manifest was not read
  Filter filter = Filter::none;
  bool is_named = false;  // asked for outright, and not through a group or by another component; never stored

  // A tree has room for one component of each name and platform.
  [[nodiscard]] bool same_place(const Component& other) const {
    return name == other.name && platform == other.platform;
  }
  // Whether this one holds every file of `other`.
  [[nodiscard]] bool covers(const Component& other) const {
    return same_place(other) && archive.sha256 == other.archive.sha256 && filter_covers(filter, other.filter);
  }
};

// What a toolkit is made of: the part that a plan, a receipt and a lock have in common.
struct Selection {
  // Refuses names and paths that are not safe.
  static Selection from_json(const Json& json);
  [[nodiscard]] Json to_json() const;

  // The catalog in which this selection is all there is. Resolving a request against it tells whether, and as what,
  // an installed toolkit or a lock satisfies the request, by the same rules as for a new one.
  [[nodiscard]] Catalog as_catalog() const;
  // Puts these components in place of the catalog's own, as a lock's digests stand whatever a manifest says.
  void lay_over(Catalog& catalog) const;
  // By product, the labels of its separate libraries.
  [[nodiscard]] std::map<std::string, std::string> library_labels() const;

  [[nodiscard]] bool covers(const Component& wanted) const;
  [[nodiscard]] bool covers(const Selection& wanted) const;
  // Whether `other` can be added without replacing anything.
  [[nodiscard]] bool can_take(const Selection& other) const;
  void add(const Selection& other);
  void sort();

  // For the platform that the toolkit runs on.
  [[nodiscard]] const Component* find(std::string_view name) const;
  // The platforms, other than its own, that it has components for.
  [[nodiscard]] Strings targets() const;
  // The short names, with the versions of separate libraries.
  [[nodiscard]] std::string component_names() const;
  [[nodiscard]] std::uint64_t download_size() const;
  // The same for the same files: made of the components, their digests and filters.
  [[nodiscard]] std::string key() const;

  Version release;
  std::string platform;
  std::vector<Component> components;
  // By platform, all that the release's manifest had, which says what "libraries" meant.
  std::map<std::string, Strings> offered;
  // Members of a group that could not be had when it was installed, as the user was told.
  Strings left_out;
};

}  // namespace cudaup
