#pragma once

#include <functional>

#include "base/reporter.hpp"

namespace cudaup {

// Is given each workflow command, which the runner reads from standard output.
using CommandSink = std::function<void(const std::string&)>;

// One step of the actions in action/: plan, install, pack, discard or matrix. Between them run actions/cache's restore
// and save. The inputs come from the environment. Warnings and errors also become annotations.
void run_action_step(const std::string& step, Reporter& reporter, const CommandSink& emit);

}  // namespace cudaup
