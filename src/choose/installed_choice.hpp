#pragma once

#include "choose/situation.hpp"
#include "resolve/resolver.hpp"

namespace cudaup {

// Which of the installed toolkits a request means. Nothing here writes or needs the network.

struct Match {
  Toolkit toolkit;
  Plan plan;  // what the request means in that toolkit
};

// The plan's components get the sources that they have in the tree. Empty where the tree does not hold all of the plan.
std::optional<Match> match_plan(const Toolkit& toolkit, Plan plan, const Situation& situation);
std::optional<Match> match(const Toolkit& toolkit, const Request& request, const Situation& situation);

// Which trees are looked at.
enum class Among : std::uint8_t {
  serving,  // those that may serve the request
  lending,  // those, and the shared ones, whose release and library versions a new tree may take over
};

// The trees in the home, or the prefix, that this request may use. The best claim comes first, then the newest.
std::vector<Toolkit> trees_for(const Situation& situation, const VersionRange& releases, Context& context);
// Those that satisfy `request`, the best first.
std::vector<Match> installed_matches(const Request& request, Among among, const Situation& situation, Context& context);

// Whether an install for this request may add to the tree.
bool may_grow(const Toolkit& toolkit, const Situation& situation);

}  // namespace cudaup
