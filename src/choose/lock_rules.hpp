#pragma once

#include "choose/context.hpp"
#include "choose/settings.hpp"
#include "request/user_request.hpp"
#include "resolve/resolver.hpp"

namespace cudaup {

// A lock is law for its project.

// False where there is no lock, or where another SPEC on the command line or an upgrade leaves it, which is then said.
// Under `settings.locked` each of those is refused instead.
bool must_follow_lock(const UserRequest& user, const Settings& settings, Reporter& reporter);

// The lock's toolkit for this platform. A lock that is stale, or lacks the platform, is Fault::input.
const Selection& locked_selection(const UserRequest& user, const std::string& platform);

// Refuses a request that the locked release cannot satisfy whatever is added to it.
void require_locked_release_fits(const Request& request, const Selection& locked, const UserRequest& user,
                                 const Settings& settings);

// For a request that wants more than the lock holds: the rest comes from the locked release.
Plan extend_lock(const Request& request, const Selection& locked, const UserRequest& user, Context& context);

}  // namespace cudaup
