#pragma once

#include "binary/cuda_imports.hpp"
#include "resolve/request.hpp"
#include "source/installed_wheel.hpp"

namespace cudaup {

// A component that something needs.
struct Need {
  std::string component;  // a group, or a component's name in the manifests
  std::string why;
  ComponentRequest::Presence presence = ComponentRequest::Presence::required;
  std::optional<Version> version;
  bool version_is_a_hint = false;  // it helps to choose the release, and rules none out
  bool needs_only_stubs = false;   // a framework loads the library, and what is built gets that copy
  bool needs_static = false;
  std::string static_alternative;  // where its static form is named beside its shared one
  VersionRange versions;           // those that will do, where `version` names none
};

// One of NVIDIA's libraries in a Python environment.
struct EnvironmentLibrary {
  std::string component;
  Version version;
  std::uint32_t cuda_major;
  InstalledWheel wheel;
};

// What the rest of the request says, where a path leaves a choice.
struct Intent {
  VersionRange releases;
  bool is_to_run = false;  // `library-path` is on, so frameworks are to get what they load
  bool names_components = false;
};

// What one or more paths after --for say.
struct Inference {
  // The first reason for a component stands.
  void need(Need added);
  // Refuses where the two disagree.
  void claim(ReleaseClaim added);
  void add(Inference other);
  [[nodiscard]] bool is_python() const { return !python_folder.empty(); }
  [[nodiscard]] bool builds() const { return has_sources || is_python(); }

  std::vector<Need> needs;
  std::vector<ReleaseClaim> claims;  // the first is preferred
  std::vector<ReleaseBound> bounds;
  Expectations expectations;
  Strings notes;
  bool has_sources = false;
  bool only_loads_libraries = false;  // its frameworks are to run, and compile nothing
  Strings loaded;                     // by stem, the CUDA libraries that programs need
  std::string platform;               // that those are for
  std::string python_folder;          // its own site-packages, or the folder of its dependency files
  Strings frameworks;                 // the paths of their .dist-info folders
  std::vector<EnvironmentLibrary> libraries;
  std::vector<CudaImport> imports;
};

// Whether some release is in both.
bool overlap(const VersionRange& one, const VersionRange& other);

}  // namespace cudaup
