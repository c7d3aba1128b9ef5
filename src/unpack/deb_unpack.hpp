#pragma once

#include "unpack/unpack.hpp"

namespace cudaup {

// A deb's headers, libraries, programs and licence, at the paths that they would have in a redist archive.
StagedComponents unpack_deb(ByteSource& source, const UnpackJob& job, const Cancel& cancel);

}  // namespace cudaup
