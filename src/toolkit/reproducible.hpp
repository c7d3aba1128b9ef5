#pragma once

#include "toolkit/toolkit.hpp"

namespace cudaup {

// The time that SOURCE_DATE_EPOCH gives, if it is set.
std::optional<std::int64_t> source_date_epoch();
// Gives everything that cudaup put in the tree this time.
void set_times(const Toolkit& toolkit, std::int64_t seconds);

}  // namespace cudaup
