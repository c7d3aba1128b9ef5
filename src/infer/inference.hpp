#pragma once

#include "base/version.hpp"
#include "store/environment_wheel.hpp"

namespace cudaup {

// A component that something needs.
struct Need {
  std::string component;  // as -c takes it
  std::string why;
  std::string version;
  bool is_optional = false;
  bool version_is_a_hint = false;
};

// What something says of the CUDA release.
struct ReleaseClaim {
  VersionRange accepted;   // it refuses any other
  VersionRange preferred;  // within that
  std::string why;         // as in "PyTorch 2.8.0 was built with CUDA 12.8"
  bool is_firm = false;    // another that prefers another series disagrees with it
};

// One of NVIDIA's libraries in a Python environment.
struct EnvironmentLibrary {
  std::string component;
  Version version;
  std::uint32_t cuda_major;
  InstalledWheel wheel;
};

// What one or more paths after --for say.
struct Inference {
  // The first reason for a component stands.
  void need(Need added);
  // Refuses where the two disagree.
  void claim(ReleaseClaim added);
  void add(Inference other);

  std::vector<Need> needs;
  std::vector<ReleaseClaim> claims;  // the first is preferred
  bool builds = false;
  bool is_python = false;
  bool needs_static = false;
  Strings loaded;         // by stem, the CUDA libraries that programs need
  std::string processor;  // that those are for
  std::vector<EnvironmentLibrary> libraries;
};

// Whether some release is in both.
bool overlap(const VersionRange& one, const VersionRange& other);

}  // namespace cudaup
