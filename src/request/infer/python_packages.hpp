#pragma once

#include "request/infer/inference.hpp"
#include "request/infer/python_places.hpp"

namespace cudaup {

// From metadata alone. It has no claim where nothing in the environment was built for CUDA.
Inference read_python_packages(const PythonPlaces& places);
Strings frameworks_looked_for();

// The first quoted version that follows `key` on its line.
std::optional<Version> recorded_version(std::string_view python_source, const std::string& key);
// By distribution, the versions that a METADATA file requires exactly.
std::map<std::string, Version> exact_requirements(std::string_view metadata);

}  // namespace cudaup
