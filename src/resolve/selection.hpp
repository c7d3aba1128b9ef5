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
  std::optional<Archive> wheel;  // carries the files in place of `archive`, which still says what they are
  Sha256 taken;                  // of what `link-only` takes from the carrier by ranges, where a lock pins that

  std::string environment;  // the site-packages folder that has `wheel` installed, where it comes from there
  Strings loaded_from;      // as in Request; sorted

  // The rest is never stored.
  bool is_named = false;   // asked for outright, and not through a group or by another component
  bool is_locked = false;  // so its carrier is settled
  bool forbids_wheel = false;
  bool lacks_ranges = false;  // its server gives only the whole file

  [[nodiscard]] bool is_from_environment() const { return !environment.empty(); }
  [[nodiscard]] const Archive& carrier() const { return wheel ? *wheel : archive; }
  // Whether only parts of the carrier are to be fetched. A lock allows that only where it pins them.
  [[nodiscard]] bool comes_by_ranges() const {
    const bool is_zip = carrier().is_wheel() || carrier().is_redist_zip();
    return filter == Filter::link_only && is_zip && !lacks_ranges && (!is_locked || !taken.hex().empty());
  }
  // As nearly as is known beforehand.
  [[nodiscard]] std::uint64_t download_size() const;

  // A tree has room for one component of each name and platform.
  [[nodiscard]] bool same_place(const Component& other) const {
    return name == other.name && platform == other.platform;
  }
  // Whether this one's files serve for those of `other`, and came from a source that `other` allows.
  [[nodiscard]] bool covers(const Component& other) const;
  void take_source_of(const Component& other);
};

// What a toolkit is made of: the part that a plan, a receipt and a lock have in common.
struct Selection {
  // Refuses names and paths that are not safe.
  static Selection from_json(const Json& json);
  [[nodiscard]] Json to_json() const;
  // Of a document that holds it.
  [[nodiscard]] int format() const;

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
  // Each component that `other` covers comes from where that one did.
  void take_sources_of(const Selection& other);
  void sort();

  // For the platform that the toolkit runs on.
  [[nodiscard]] const Component* find(std::string_view name) const;
  [[nodiscard]] bool uses_an_environment() const {
    return std::ranges::any_of(components, &Component::is_from_environment);
  }
  // The platforms, other than its own, that it has components for.
  [[nodiscard]] Strings targets() const;
  // The short names, with the versions of separate libraries.
  [[nodiscard]] std::string component_names() const;
  [[nodiscard]] std::uint64_t download_size() const;
  // The same for the same files: made of the components, their digests, sources and filters.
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
