#include "resolve/resolver.hpp"

namespace cudaup {

Resolution resolve(const Request& request, const Catalog& catalog, Suggest suggest) {
  CatalogView view(catalog);
  Resolution result{search(request, view), std::nullopt, std::move(view.assumed), std::move(view.gaps)};
  if (!result.plan) {
    result.conflict = explain_conflict(request, catalog, suggest, result.assumed);
  }
  return result;
}

std::optional<Plan> plan_within(const Request& request, const Selection& selection) {
  if (!request.releases().holds(selection.release)) {
    return std::nullopt;
  }
  const auto catalog = selection.as_catalog();
  CatalogView view(catalog);
  auto plan = search(request, view).plan;
  if (!plan || !selection.covers(plan->selection)) {
    return std::nullopt;
  }
  plan->selection.take_sources_of(selection);
  return plan;
}

}  // namespace cudaup
