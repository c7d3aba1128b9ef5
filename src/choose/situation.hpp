#pragma once

#include "choose/context.hpp"
#include "choose/environment_sources.hpp"
#include "choose/settings.hpp"

namespace cudaup {

// All that `decide` goes by, besides the installed trees and the manifests. It is gathered once.
struct Situation {
  static Situation gather(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context);

  // `run --prefix` with no version means the toolkit that is there.
  [[nodiscard]] bool may_install() const;
  // Whether the request's rules about sources allow what the tree holds of the plan: the lock's pins, the environment's
  // present files, and `source: redist`.
  [[nodiscard]] bool allows_sources_of(const Selection& tree, const Selection& plan) const;

  const UserRequest& user;
  const Settings& settings;
  Purpose purpose;
  Request asked;                      // the user's, with `auto` and its like filled in
  Request request;                    // the same, less what the environment or the lock settles
  const Selection* locked = nullptr;  // null unless a lock is followed
  EnvironmentSources environment;
  std::optional<Toolkit> earlier;  // what an earlier step of the job installed
  Owner owner;                     // of a tree that is made for this request
};

}  // namespace cudaup
