#pragma once

#include "cli/asked.hpp"
#include "resolve/resolver.hpp"

namespace cudaup {

// Resolves each request, fetching what the answers need, and only that, side by side.
std::vector<Resolution> resolve_all(Session& session, const std::vector<const Request*>& requests,
                                    Suggest suggest = Suggest::nearest);
Resolution resolve_one(Session& session, const Request& request);

// As resolve_one, but a conflict is thrown, and a request with no wishes is resolved for this machine.
Search resolve_asked(Session& session, const Asked& asked);

// The plan that the project's lock gives for this request. Empty where there is no lock, or it no longer fits: that is
// an error under --locked, and otherwise a warning.
std::optional<Plan> locked_plan(Session& session, const Asked& asked);

void warn_of(Session& session, const Plan& plan);
// Refuses a plan whose manifests could not be read, as happens offline.
void require_complete(const Plan& plan);

// The platforms that `platforms` names, or else `otherwise`.
Strings platforms_asked(const Asked& asked, const Strings& otherwise);
// The request's plan for each platform, all of one release. The words that cannot apply to a platform are left out.
std::vector<Selection> select_for_platforms(Session& session, const Asked& asked, const Strings& platforms,
                                            bool may_skip);

}  // namespace cudaup
