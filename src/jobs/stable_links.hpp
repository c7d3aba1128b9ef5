#pragma once

#include "choose/context.hpp"

namespace cudaup {

// Paths that survive patch releases: `current/12.9` in the home leads to the toolkit that "12.9" means outside any
// project. Windows has none, as it lets only some users make links.

// Call it after the home's toolkits have changed.
void refresh_stable_links(Context& context);
// The link that leads to this toolkit. It is an error where none does.
Path stable_link_to(const Toolkit& toolkit, Context& context);

}  // namespace cudaup
