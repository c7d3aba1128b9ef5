#pragma once

#include "ci/action_inputs.hpp"

namespace cudaup {

// Jimver/cuda-toolkit's inputs as the main action's.
RawInputs from_jimver(RawInputs inputs, bool on_windows, Reporter& reporter);

}  // namespace cudaup
