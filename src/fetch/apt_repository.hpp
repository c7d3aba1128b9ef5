#pragma once

#include "fetch/mirrors.hpp"

namespace cudaup {

// What `known_packages_in` gives for the first of NVIDIA's apt repositories that this one mirror has for the platform.
// Empty where it has none. An index that arrives damaged is fetched once more, and then is Fault::integrity.
std::string fetch_known_packages(const Mirrors& one, const std::string& platform, Reporter& reporter,
                                 const Cancel& cancel);

}  // namespace cudaup
