#pragma once

#include "request/infer/inference.hpp"
#include "os/process.hpp"

namespace cudaup {

// Reads a Python environment, a source tree, or ELF programs. It runs nothing and writes nothing.
// A path that is none of those, or says nothing of CUDA, is Fault::unsatisfiable.
Inference inspect(const std::string& typed_path, const os::Environment& environment);

}  // namespace cudaup
