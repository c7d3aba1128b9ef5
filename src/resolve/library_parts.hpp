#pragma once

#include "resolve/catalog_view.hpp"
#include "resolve/request.hpp"
#include "resolve/selection.hpp"
#include "resolve/verdict.hpp"

namespace cudaup {

struct LibraryParts {
  std::vector<Component> components;
  std::vector<ComponentRequest> toolkit_needs;
  Verdict verdict;
  Strings left_out;  // optional ones that the mirrors lack
};

// The newest version of each library in the request, and of those that they need, that fits all the rest.
LibraryParts choose_libraries(const Request& request, const Version& release, const Platform& platform,
                              CatalogView& catalog);

}  // namespace cudaup
