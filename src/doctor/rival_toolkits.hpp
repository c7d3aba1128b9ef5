#pragma once

#include "doctor/diagnosis.hpp"

namespace cudaup {

// Where another CUDA than the toolkit will be used. Each finding is a note.

// In the loader's cache, and in /usr/local/cuda. `activate` is the command that activates the toolkit.
FindingList check_system_cuda(const Activation& activation, const os::Environment& environment,
                              const std::string& activate);
// CMake's, in this folder and two levels below it.
FindingList check_build_folders(const Activation& activation, const Path& folder);
FindingList check_active_python(const Activation& activation, const os::Environment& environment);

}  // namespace cudaup
