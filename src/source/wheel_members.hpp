#pragma once

#include "fetch/servers.hpp"

namespace cudaup {

// What the libraries that these stems lead to would cost, by the wheel's directory and by what NVIDIA's libraries
// usually need. Zero where the server gives no ranges.
std::uint64_t estimate_members(const Archive& wheel, const Strings& loaded_from, Servers& servers, Reporter& reporter,
                               const Cancel& cancel);

}  // namespace cudaup
