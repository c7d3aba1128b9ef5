#pragma once

#include "catalog/library_names.hpp"
#include "catalog/platforms.hpp"
#include "catalog/wheels.hpp"

namespace cudaup {

// One Requires-Dist line of a wheel's METADATA.
struct Requirement {
  std::string text;     // less its marker
  std::string project;  // as PEP 503 folds it
  Strings extras;
  VersionRange versions;  // open also where they cannot be read
};

// Those that pip installs on the platform where no extra is asked for.
std::vector<Requirement> requirements_in(std::string_view metadata, const Platform& platform);

// The wheel in which NVIDIA publishes a library.
struct NvidiaWheel {
  // Empty where cudaup knows of none.
  static std::optional<NvidiaWheel> with(const LibraryName& library, std::uint32_t cuda_major);

  [[nodiscard]] std::string project() const { return facts->project_for(cuda_major); }
  // Where its libraries are, below site-packages.
  [[nodiscard]] std::string folder(const Platform& platform) const;
  // Whether the version has a library of this name.
  [[nodiscard]] bool has_library(const Version& version) const { return !major || version[0] == *major; }
  // As short as it can be while it rules out the versions that do not.
  [[nodiscard]] std::string requirement(const std::optional<Version>& oldest = std::nullopt) const;

  // The requirements that name it, or its extra of cuda-toolkit.
  [[nodiscard]] std::vector<Requirement> named_in(const std::vector<Requirement>& requirements) const;
  // The same, or else those that name one of NVIDIA's wheels which requires it in turn.
  [[nodiscard]] std::vector<Requirement> brought_by(const std::vector<Requirement>& requirements) const;

  const WheelFacts::Row* facts;
  std::uint32_t cuda_major;
  std::optional<std::uint32_t> major;  // of its own versions, where the library's name tells
};

// The CUDA major of the first of NVIDIA's wheels among these.
std::optional<std::uint32_t> cuda_major_of(const std::vector<Requirement>& requirements);

}  // namespace cudaup
