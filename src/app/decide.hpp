#pragma once

#include <variant>

#include "app/user_request.hpp"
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
  Path root;  // empty for Purpose::copy, and where there is no home
  std::vector<PassedOver> passed_over;
};

using Decision = std::variant<UseInstalled, Install>;

// The one place that says which toolkit a command means. In order, it is:
//  1. the one that SPEC names outright;
//  2. the lock's, with anything that flags add taken from the locked release;
//  3. the best installed one that satisfies the request;
//  4. an installed release that fits, with the missing components added;
//  5. the first release that fits. An upgrade starts here, and carries components over.
// It writes nothing but cached manifests, and uses the network only where it decides to install. Where the purpose
// allows no install, that is an error with Detail::not_installed.
Decision decide(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context);

const Choice& choice_of(const Decision& decision);

}  // namespace cudaup
