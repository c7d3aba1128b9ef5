#pragma once

#include "catalog/gpus.hpp"

namespace cudaup {

// Takes a name as nvidia-smi prints it or as people shorten it. Null where any word of it is unknown.
const GpuFacts::Row* find_gpu(std::string_view name);
// For a name that several GPUs have, what to write instead; else empty.
std::string gpus_sharing(std::string_view name);

}  // namespace cudaup
