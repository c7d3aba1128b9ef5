#pragma once

#include "unpack/unpack.hpp"

namespace cudaup {

// Inflates members side by side, each as soon as its bytes arrive. A wheel's are given their places as in WheelPaths,
// under a top folder as any archive has.
void unpack_zip(ByteSource& source, const UnpackJob& job, StagedFiles& staged, const Cancel& cancel);

}  // namespace cudaup
