#pragma once

#include "base/json.hpp"
#include "catalog/layout.hpp"
#include "catalog/manifest.hpp"
#include "resolve/component.hpp"

namespace cudaup {

// What a toolkit is made of: the part that a plan, a receipt and a lock have in common.
struct Selection {
  // The catalog in which this selection is all there is. Resolving a request against it tells whether, and as what,
  // an installed toolkit or a lock satisfies the request, by the same rules as for a new one.
  [[nodiscard]] Catalog as_catalog() const;
  // Puts these components in place of the catalog's own, as a lock's digests stand whatever a manifest says.
  void lay_over(Catalog& catalog) const;
  // By product, the labels of its separate libraries.
  [[nodiscard]] std::map<std::string, std::string> library_labels() const;

  // Whether it has the very version, and a part with all of the wanted contents.
  [[nodiscard]] bool covers(const Component& wanted) const;
  [[nodiscard]] bool covers(const Selection& wanted) const;
  // Whether adding `other` would leave the lists of what is left out as they are.
  [[nodiscard]] bool knows_what_is_left_out_of(const Selection& other) const;
  // Whether each of its files for a component that the lock names is one that the lock pins.
  [[nodiscard]] bool follows(const Selection& locked) const;
  // Whether `other` can be added without replacing anything.
  [[nodiscard]] bool can_take(const Selection& other) const;
  void add(const Selection& other);
  void sort();

  // For the platform that the toolkit runs on.
  [[nodiscard]] const Component* find(std::string_view name) const;
  // Null where it has none of that name and platform.
  [[nodiscard]] const Component* find(const Component& like) const;
  [[nodiscard]] bool uses_an_environment() const;
  // The short names of the libraries that it has only as link stubs.
  [[nodiscard]] Strings stubbed_libraries() const;
  // The platforms, other than its own, that it has components for.
  [[nodiscard]] Strings targets() const;
  // The short names, with the versions of separate libraries.
  [[nodiscard]] std::string component_names() const;
  // The same for the same files: made of the components, their digests, contents and sources.
  [[nodiscard]] std::string key() const;

  Version release;
  std::string platform;
  std::vector<Component> components;
  // By platform, all that the release's manifest had, which says what "libraries" meant.
  std::map<std::string, Strings> offered;
  // Members of a group that were not available when it was installed, as the user was told.
  Strings left_out;
  // Incidental components that would have cost a whole archive. Unlike those above, they are not asked for again.
  Strings too_costly;
};

}  // namespace cudaup
