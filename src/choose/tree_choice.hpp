#pragma once

#include "choose/situation.hpp"
#include "resolve/search.hpp"

namespace cudaup {

struct TreeChoice {
  Destination destination;
  std::optional<Toolkit> tree;  // the one that is added to; empty for a new one
};

// The tree that an install goes into. `base` is the installed toolkit whose release the plan keeps, or null.
// Where the new tree takes over from one that cannot grow, the plan gains that one's components.
TreeChoice choose_tree(Plan& plan, const Toolkit* base, const Situation& situation, Context& context);

// Whether a request like this owner's would find a tree if it said link-only.
bool has_link_only_tree(const Home& home, const VersionRange& releases, Owner owner);

}  // namespace cudaup
