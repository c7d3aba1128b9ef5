#pragma once

#include "resolve/spec.hpp"
#include "toolkit/home.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

// Reading what is installed. Nothing here writes or needs the network.

// Of this home's own trees and adopted toolkits, the newest first. Within a release its own tree leads and adopted ones
// follow. A tree counts as soon as its folder does, so that a removal that was interrupted can be finished.
Strings toolkit_names(const Home& home);
// The names that a SPEC means.
Strings toolkit_names(const Home& home, const Spec& spec);

// The rest also look in its sites, after itself.
std::optional<Toolkit> toolkit_named(const Home& home, const std::string& name);

// One with a damaged receipt is left out, as installing it again replaces it.
std::vector<Toolkit> toolkits_within(const Home& home, const VersionRange& releases);
// Here one that cannot be read is reported.
std::vector<Toolkit> installed_toolkits(const Home& home, Reporter& reporter);
// Empty also where the receipt is damaged.
std::optional<Toolkit> open_if_sound(const Path& root);

}  // namespace cudaup
