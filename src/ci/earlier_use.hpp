#pragma once

#include "choose/decide.hpp"
#include "ci/action_inputs.hpp"

namespace cudaup {

// What the action's last use in this job installed, which the next one adds to.
struct EarlierUse {
  // Empty for a first use, and for one that asks for another release, platform or prefix.
  static std::optional<EarlierUse> continued_by(const ActionInputs& inputs, const Path& note, Context& context);
  void write(const Path& note) const;

  // The next use's words, with this one's release, and its choices for the build where the next makes none.
  [[nodiscard]] Layer carried_into(const Layer& next) const;

  Words words;
  std::optional<Path> prefix;
  Toolkit toolkit;
};

}  // namespace cudaup
