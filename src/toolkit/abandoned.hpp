#pragma once

#include "toolkit/toolkit.hpp"

namespace cudaup {

// Why the tree's owner is gone or has moved on. Empty where it may still use the tree.
std::string why_abandoned(const Toolkit& toolkit);

}  // namespace cudaup
