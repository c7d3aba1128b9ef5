#pragma once

#include "choose/context.hpp"
#include "request/user_request.hpp"
#include "resolve/resolver.hpp"

namespace cudaup {

// Resolving against the mirrors. Which request to resolve is for `decide` to say.

// Fetches what the answers need, and only that, side by side. The components of `kept` stand whatever a manifest says.
std::vector<Resolution> resolve_all(const std::vector<const Request*>& requests, Context& context, Suggest suggest,
                                    const Selection* kept = nullptr);
Resolution resolve_one(const Request& request, Context& context, Suggest suggest = Suggest::nearest,
                       const Selection* kept = nullptr);

// Says where each clashing word came from, and gives the nearest request that works. `request` is what was resolved.
Error conflict_error(const Conflict& conflict, const UserRequest& user, const Request& request, const Context& context);

// Where no release suits all of this machine, gives up what it must of the machine, and never of the request.
Resolution resolve_for_this_machine(const Request& request, Context& context);

// A request for this component alone, under the filter and for the platform that it had.
Request request_for(const Component& component, const Selection& earlier, Request request);

// Adds to the plan each component of an earlier toolkit that its release has too. The others become warnings.
void carry_over(const Selection& earlier, const Request& request, Plan& plan, Context& context);

// Those that the server lists for the request's SPEC and platform.
std::vector<Version> available_releases(Request request, Context& context);

// Refuses a plan whose manifests could not be read, as happens offline.
void require_complete(const Plan& plan);
void warn_of(const Plan& plan, Reporter& reporter);

}  // namespace cudaup
