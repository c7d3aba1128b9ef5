#pragma once

#include "app/decide.hpp"
#include "ci/action_inputs.hpp"

namespace cudaup {

// What the action's last use in this job installed, which the next one adds to.
struct EarlierUse {
  // Empty for a first use, and for one that asks for another release, platform or prefix.
  static std::optional<EarlierUse> continued_by(const ActionInputs& inputs, const Path& note, Context& context);
  void write(const Path& note) const;

  // The next use's inputs, with this one's release, and its choices for the build where the next makes none.
  [[nodiscard]] ActionInputs carried_into(ActionInputs next) const;
  // Makes the decision give a toolkit that has this one's components too: this very tree, where it is the job's own.
  [[nodiscard]] Decision joined_by(Decision decision, const Settings& settings, Context& context) const;

  Words words;
  std::optional<Path> prefix;
  Toolkit toolkit;
};

}  // namespace cudaup
