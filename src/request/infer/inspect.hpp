#pragma once

#include "os/process.hpp"
#include "request/infer/inference.hpp"

namespace cudaup {

// Reads a Python environment, a source tree, or programs. It runs nothing and writes nothing.
// A path that is none of those, or says nothing of CUDA, is Fault::unsatisfiable.
Inference inspect(const std::string& typed_path, const Intent& intent, const os::Environment& environment);

Error says_nothing(const std::string& typed, const std::string& cause);

}  // namespace cudaup
