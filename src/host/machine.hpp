#pragma once

#include "base/text.hpp"
#include "catalog/platforms.hpp"
#include "os/process.hpp"

namespace cudaup {

// This machine's platform or Jetson board, by the name that a request takes.
const std::string& native_platform();
// The first platform whose programs run here, on a board too. Null where CUDA has none.
const Platform* own_platform();
// Whether programs for this platform run here.
bool runs_here(const std::string& platform);

// Folders that may hold a toolkit which something else installed, the one that the system would use first.
std::vector<Path> usual_toolkit_places(const os::Environment& environment);

}  // namespace cudaup
