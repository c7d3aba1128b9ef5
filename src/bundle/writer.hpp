#pragma once

#include "toolkit/toolkit.hpp"

namespace cudaup {

// Packs the toolkit into `output`, which appears whole or not at all, and gives its digest. The same toolkit gives the
// same bytes. A file that no longer matches the receipt is Fault::integrity.
Sha256 write_bundle(const Toolkit& toolkit, const Path& output);

}  // namespace cudaup
