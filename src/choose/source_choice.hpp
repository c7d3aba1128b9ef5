#pragma once

#include "choose/situation.hpp"
#include "resolve/search.hpp"

namespace cudaup {

// Which of NVIDIA's files brings each component. The manifests have decided what the components are.

// Gives each component that has no source yet the cheapest one. What `tree`, which may be null, or a store holds
// already is not fetched in another form. An incidental component that would cost a whole archive is taken out of the
// plan.
void choose_sources(Plan& plan, const Selection* tree, const std::vector<Store>& stores, const Situation& situation,
                    Context& context);

// Gives each component every source that any filter would use, for a lock. Those that `kept` pins stay.
void pin_all_sources(Selection& selection, const Selection* kept, const Request& request, Context& context);

}  // namespace cudaup
