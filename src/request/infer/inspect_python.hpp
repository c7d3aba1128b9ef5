#pragma once

#include "os/process.hpp"
#include "request/infer/inference.hpp"

namespace cudaup {

// For `python`, an environment, a dependency file or a requirement, each with an optional ":framework". Empty for
// anything else. It refuses one that says nothing of CUDA.
std::optional<Inference> inspect_python(const std::string& typed, const Intent& intent,
                                        const os::Environment& environment);

// What a tree's dependency files and its environment add to what its sources say.
void add_python_side(const Path& folder, const std::string& typed, const Intent& intent,
                     const os::Environment& environment, Inference& sources);

}  // namespace cudaup
