#pragma once

#include "base/reporter.hpp"
#include "cli/command.hpp"

namespace cudaup {

// The inputs of the actions in action/, which arrive as one JSON object in CUDAUP_INPUTS. Empty ones are left out.
using ActionInputs = std::map<std::string, std::string>;
ActionInputs read_action_inputs();

// Jimver/cuda-toolkit's inputs as the main action's.
ActionInputs from_jimver(const ActionInputs& inputs, bool on_windows, Reporter& reporter);

// Puts the inputs where the same options of a command line would be.
void add_as_arguments(const ActionInputs& inputs, Arguments& arguments);

}  // namespace cudaup
