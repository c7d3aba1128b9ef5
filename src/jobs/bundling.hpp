#pragma once

#include "jobs/install.hpp"

namespace cudaup {

struct BundleOrigin {
  std::string place;  // a path or an address
  std::optional<Sha256> sha256;
};

// Restores a bundle. One that does not satisfy the flags, or under `settings.locked` the lock, is refused before
// anything is written.
Provided install_from_bundle(const BundleOrigin& origin, const Words& flags, const Settings& settings,
                             Context& context);
// Restores a bundle in place of carrying out this decision.
Provided restore_instead_of(const Install& install, const Path& bundle, Context& context);

struct WrittenBundle {
  Plan plan;
  Sha256 sha256;
};

// Packs the toolkit that the request means, installing it if needed.
WrittenBundle make_bundle(const Words& flags, const Settings& settings, const Path& output, Context& context);

}  // namespace cudaup
