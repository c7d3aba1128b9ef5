#pragma once

#include "activate/switching.hpp"

namespace cudaup {

// All that `env --format` takes.
Strings format_names();

// For any format but github. Those for shells, dotenv and json give the values that result from `environment`;
// the others say what to change, in whichever environment reads them.
std::string render(const std::string& format, const Activation& activation, const os::Environment& environment);

}  // namespace cudaup
