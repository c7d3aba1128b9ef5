#pragma once

#include "request/infer/python_needs.hpp"
#include "request/infer/python_places.hpp"

namespace cudaup {

// From metadata alone. It has no claim where nothing in the environment was built for CUDA.
Inference read_python_packages(const PythonPlaces& places, const FrameworkFacts::Row* chosen = nullptr,
                               const Intent& intent = {});
Strings frameworks_looked_for();

// The first quoted version that follows `key` on its line.
std::optional<Version> recorded_version(std::string_view python_source, const std::string& key);
// Those of a METADATA file's requirements that bear on CUDA and can be read.
std::vector<PythonPackage> cuda_requirements_in(std::string_view metadata);

}  // namespace cudaup
