#pragma once

#include <variant>

#include "choose/context.hpp"
#include "choose/settings.hpp"
#include "resolve/search.hpp"

namespace cudaup {

struct Choice {
  Request request;  // the user's, with `auto` and its like filled in
  Plan plan;
  std::string why;
  std::uint64_t download_size = 0;
};

struct UseInstalled : Choice {
  Toolkit toolkit;
};

struct Install : Choice {
  Destination destination;
  Path root;  // empty for Purpose::archives_only, and where there is no home
  std::vector<PassedOver> passed_over;
  bool is_locked = false;
};

using Decision = std::variant<UseInstalled, Install>;

// The one place that says which toolkit a command means. In order, it is:
//  1. the one that SPEC names outright;
//  2. the lock's, with anything that flags add taken from the locked release;
//  3. the best installed one of its owner's that satisfies the request, and first of all a build folder's own;
//  4. an installed release that fits: its owner's tree gains what is missing, or the owner gets a tree of that release;
//  5. the first release that fits. An upgrade starts here, and carries components over.
// It writes nothing but cached manifests, and uses the network only where it decides to install. Where the purpose
// allows no install, that is an error with Detail::not_installed.
Decision decide(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context);

// For a command that may have a prefix. One that is being used, and not installed, is what it is: it takes only flags,
// unless it must fit the lock.
UserRequest read_request(const Words& flags, const Settings& settings, Purpose purpose, const Context& context);

const Choice& choice_of(const Decision& decision);

}  // namespace cudaup
