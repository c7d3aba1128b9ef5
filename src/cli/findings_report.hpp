#pragma once

#include "ship/findings.hpp"

namespace cudaup {

std::string libraries_text(const Findings& findings);
// What to add, in a form that can be pasted.
std::string remedies_text(const Findings& findings);

}  // namespace cudaup
