#pragma once

#include "request/infer/dependency_files.hpp"
#include "request/infer/python_needs.hpp"

namespace cudaup {

// What an environment will need once these are installed. It has no claim where none of them is built for CUDA, and a
// note for each pin that could not be read or placed.
Inference read_planned_packages(Dependencies dependencies, const FrameworkFacts::Row* chosen, const Intent& intent);

}  // namespace cudaup
