#pragma once

#include "request/infer/build_text.hpp"

namespace cudaup {

// Adds a preference for the releases that still have a function or a field which this code uses.
void add_bound_of_dropped_names(std::string_view text, FileFindings& found);

}  // namespace cudaup
