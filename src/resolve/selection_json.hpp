#pragma once

#include "base/json.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

// A selection as receipts, bundles and locks store it. Reading refuses names and paths that are not safe.

// A tree's: each component with the parts that it holds.
Selection read_installed(const Json& json);
Json installed_json(const Selection& selection);

// A lock's: each component with the sources that are pinned for it.
Selection read_pinned(const Json& json);
Json pinned_json(const Selection& selection);

// Makes these, and its own archive, the sources that a lock pins for the component.
void pin_sources(Component& component, const std::optional<Archive>& wheel, const Sha256& link_parts_digest);

}  // namespace cudaup
