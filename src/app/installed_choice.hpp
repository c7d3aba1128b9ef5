#pragma once

#include "app/user_request.hpp"
#include "resolve/resolver.hpp"

namespace cudaup {

// Which of the installed toolkits a request means. Nothing here writes or needs the network.

struct Match {
  Toolkit toolkit;
  Plan plan;          // what the request means in that toolkit
  int looseness = 0;  // how much of the request's unspoken defaults it does without
};

// `request` is the user's, filled in or narrowed.
std::optional<Match> match(const Toolkit& toolkit, const Request& request, const UserRequest& user, Purpose purpose);

// The toolkits in the home that may serve this user here and that satisfy the request, the best first.
std::vector<Match> installed_matches(const Request& request, const UserRequest& user, Purpose purpose,
                                     Context& context);

// The toolkits that something else installed in the usual places, the system's own first.
std::vector<Toolkit> foreign_toolkits();

Toolkit foreign_toolkit_in(const Path& root);

}  // namespace cudaup
