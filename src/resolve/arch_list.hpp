#pragma once

#include "catalog/architectures.hpp"
#include "catalog/gpus.hpp"

namespace cudaup {

// An architecture and the code to build for it.
struct GpuCode {
  const Architecture* architecture;
  bool cubin = true;
  bool ptx = true;
  const GpuFacts::Row* gpu = nullptr;  // where it was given by a GPU's name

  // As an item of CMAKE_CUDA_ARCHITECTURES.
  [[nodiscard]] std::string for_cmake() const;
  // The compute capabilities that can run the code: directly, or from PTX where `by_jit`.
  [[nodiscard]] std::vector<int> runs_on(bool by_jit) const;
  bool operator==(const GpuCode& other) const {
    return architecture == other.architecture && cubin == other.cubin && ptx == other.ptx;
  }
};

struct ArchList {
  enum class Keyword : std::uint8_t { none, all, all_major, native };

  // Takes CMake's, nvcc's and PyTorch's syntax, and GPU names.
  static ArchList parse(std::string_view text);

  // With `all` expanded, and renamed architectures as `release` calls them.
  [[nodiscard]] std::vector<GpuCode> targets_in(const Version& release) const;

  Keyword keyword = Keyword::none;
  std::vector<GpuCode> targets;
  Strings warnings;
};

// The architecture as this release knows it, under either name; null where it does not.
const Architecture* architecture_in(const Architecture& architecture, const Version& release);
// CUDAARCHS and TORCH_CUDA_ARCH_LIST.
std::string cmake_list(const std::vector<GpuCode>& targets);
std::string pytorch_list(const std::vector<GpuCode>& targets, const Version& release);
// "8.6"
std::string dotted(int number);

}  // namespace cudaup
