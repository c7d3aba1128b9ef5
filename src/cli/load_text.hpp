#pragma once

#include "ship/load_report.hpp"

namespace cudaup {

std::string libraries_text(const LoadReport& report);
// What to add, in a form that can be pasted.
std::string remedies_text(const LoadReport& report);

}  // namespace cudaup
