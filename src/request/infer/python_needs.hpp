#pragma once

#include "catalog/frameworks.hpp"
#include "request/infer/inference.hpp"
#include "request/infer/python_package.hpp"

namespace cudaup {

// One framework's build for CUDA, which is installed or which a file asks for.
struct FrameworkBuild {
  const FrameworkFacts::Row* framework;
  std::string title;  // with its version
  std::string why;    // as in "PyTorch 2.8.0 was built with CUDA 12.8"
  Version cuda;       // as much of the release as is known
  const FrameworkFacts::Build* known = nullptr;
  std::vector<PythonPackage> requirements;  // its own, with those of every extra
  Inference linked;                         // what its own library needs
};

// What a Python environment has, or will have.
struct PythonPackages {
  std::vector<FrameworkBuild> frameworks;
  std::vector<PythonPackage> all;
  bool has_cpu_build = false;
};

// It has no claim where nothing was built for CUDA. `chosen` is the framework that the user named, or null.
Inference python_needs(const PythonPackages& packages, const FrameworkFacts::Row* chosen, const Intent& intent);

// pip's or conda's package of this library for that CUDA major. Null where there is none.
const PythonPackage* package_of(const std::string& component, std::uint32_t cuda_major,
                                const std::vector<PythonPackage>& packages);
// Whether it holds cudart.
bool is_runtime(const PythonPackage& package);
// Whether its version is CUDA's own.
bool is_cuda_itself(const PythonPackage& package);

}  // namespace cudaup
