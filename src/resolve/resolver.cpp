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

std::optional<Plan> plan_within_fixed(Request request, const Selection& selection) {
  request.drop_incidental_components_unless([&](const std::string& name) { return selection.find(name) != nullptr; });
  return plan_within(std::move(request), selection);
}

std::optional<Plan> plan_within(Request request, const Selection& selection) {
  if (!request.releases().holds(selection.release)) {
    return std::nullopt;
  }
  request.drop_incidental_components_unless([&](const std::string& name) {
    return !contains(selection.too_costly, name) && !contains(selection.left_out, name);
  });
  const auto catalog = selection.as_catalog();
  CatalogView view(catalog);
  auto plan = search(request, view).plan;
  return plan && selection.covers(plan->selection) ? plan : std::nullopt;
}

}  // namespace cudaup
