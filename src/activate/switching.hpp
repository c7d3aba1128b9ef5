#pragma once

#include "activate/activation.hpp"

// An activation leaves a note of what it changed in CUDAUP_ACTIVE, so that the next one, or none, can take it back.
namespace cudaup {

inline const std::string note_variable = "CUDAUP_ACTIVE";

// The environment as the user had it. A variable that the user has set since then stays.
os::Environment deactivated(os::Environment environment);
// The environment with this toolkit in place of any other.
os::Environment switched(const os::Environment& environment, const Activation& activation);
// The root of the toolkit that is active in it; empty where none is.
std::string active_root(const os::Environment& environment);

// A variable's new value, or none where it goes.
using Assignments = std::vector<std::pair<std::string, std::optional<std::string>>>;
// Those that differ, and all that `activation` names, if there is one.
Assignments assignments(const os::Environment& before, const os::Environment& after, const Activation* activation);

}  // namespace cudaup
