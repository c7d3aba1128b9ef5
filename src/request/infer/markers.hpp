#pragma once

#include "base/text.hpp"

namespace cudaup {

// By the name of a variable, such as "sys_platform".
using MarkerValues = std::map<std::string, std::string>;

// The variables that say only which system it is.
MarkerValues marker_values_for(bool is_windows);

// One of PEP 508's environment markers. A comparison of any other variable, or of versions, counts as true.
bool marker_holds(std::string_view marker, const MarkerValues& values);

}  // namespace cudaup
