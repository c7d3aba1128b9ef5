#pragma once

#include "resolve/spec.hpp"
#include "toolkit/home.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

// Toolkits that a user points at, and that no request chooses.

// For `local`, or a name from `cudaup list`.
Toolkit toolkit_meant_by(const Spec& spec, const std::optional<Home>& home);

// The toolkits that something else installed in the usual places, the system's own first.
std::vector<Toolkit> foreign_toolkits();
Toolkit foreign_toolkit_in(const Path& root);

}  // namespace cudaup
