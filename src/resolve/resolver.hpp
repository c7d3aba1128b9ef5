#pragma once

#include "resolve/conflict.hpp"

namespace cudaup {

// A plan or a conflict.
struct Resolution : Search {
  std::optional<Conflict> conflict;
  // What the answer rests on and the catalog lacks. Add it and ask again; once this is empty, the answer is final.
  std::set<ManifestId> assumed;
  // Another mirror, or a later copy of the same one, might fill these.
  Gaps gaps;
};

// A pure function of the built-in data, the catalog and the request.
Resolution resolve(const Request& request, const Catalog& catalog, Suggest suggest = Suggest::nearest);

// The plan by which an installed toolkit or a lock satisfies the request with what it has, if it does.
// Its sources are still open.
std::optional<Plan> plan_within(Request request, const Selection& selection);
// The same for one that is not to gain anything, and so does without the incidental components that it lacks.
std::optional<Plan> plan_within_fixed(Request request, const Selection& selection);

}  // namespace cudaup
