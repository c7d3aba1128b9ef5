#pragma once

#include "resolve/catalog_view.hpp"
#include "resolve/checks.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

struct Plan {
  // False where a manifest was not read, so that only the release and the names are known.
  [[nodiscard]] bool is_complete() const {
    return std::ranges::none_of(selection.components,
                                [](const Component& component) { return component.archive.path.empty(); });
  }

  Selection selection;
  std::string target;  // the platform to cross-compile for, if any
  std::vector<GpuCode> code;
  std::optional<DriverSupport> driver;
  Strings warnings;

  bool doubtful = false;  // another release would be preferred, if one had nothing against it
  int missed_preferences = 0;
};

struct PassedOver {
  Version release;
  Strings reasons;
};

struct Search {
  std::optional<Plan> plan;
  // Those that the request's order put ahead of the chosen release, or all of them.
  std::vector<PassedOver> passed_over;
};

// Whether the version of one of the toolkit's own components is to pick the release.
bool pins_the_toolkit(const Request& request);

// The server's, or the built-in one of a release that comes as an installer.
CatalogView::Lookup toolkit_manifest(const Version& release, CatalogView& catalog);

// The releases that could be installed, in the request's order of preference.
std::vector<Version> candidate_releases(const Request& request, CatalogView& catalog);

// The first release with no objection to it, or else the least doubtful.
Search search(const Request& request, CatalogView& catalog);

}  // namespace cudaup
