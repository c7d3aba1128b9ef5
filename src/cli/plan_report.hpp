#pragma once

#include "cli/session.hpp"
#include "store/installed.hpp"

namespace cudaup {

Json plan_json(Session& session, const Plan& plan);
// With the toolkit's prefix and include folders.
Json match_json(Session& session, const Match& match);
std::string plan_text(const Plan& plan);
// The short names of a toolkit's components, with the versions of separate libraries.
std::string component_names(const Selection& selection);

}  // namespace cudaup
