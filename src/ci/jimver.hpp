#pragma once

#include "activate/activation.hpp"
#include "ci/action_inputs.hpp"

namespace cudaup {

// Jimver/cuda-toolkit's inputs as the main action's.
RawInputs from_jimver(RawInputs inputs, bool on_windows, Reporter& reporter);

// Only the variables that Jimver/cuda-toolkit sets.
Activation as_jimver_activates(Activation activation);

}  // namespace cudaup
