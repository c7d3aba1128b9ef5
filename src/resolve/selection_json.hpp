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

// What vouches for the parts of a zip or a wheel that are fetched without the rest. Either may be empty.
struct PartDigests {
  Sha256 link_parts;
  Sha256 record;
};

// Makes these, and its own archive, the sources that a lock pins for the component.
void pin_sources(Component& component, const std::optional<Archive>& wheel, const PartDigests& digests);

}  // namespace cudaup
