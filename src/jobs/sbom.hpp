#pragma once

#include "toolkit/toolkit.hpp"

namespace cudaup {

// A CycloneDX 1.5 bill of materials. It gives NVIDIA's own addresses, whichever mirror served the archives, and no
// time or serial number, so the same toolkit gives the same document.
Json cyclonedx(const Toolkit& toolkit);

}  // namespace cudaup
