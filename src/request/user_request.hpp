#pragma once

#include "project/lock.hpp"
#include "project/project.hpp"
#include "request/infer/inference.hpp"
#include "request/layer.hpp"
#include "toolkit/home.hpp"

namespace cudaup {

// Where a user keeps toolkits and defaults, and where they stand.
struct UserPlaces {
  std::optional<Home> home;
  Path folder;  // empty where the current folder is gone
};

// All layers merged, with the defaults added. Nothing about this machine is filled in.
struct UserRequest : Layer {
  // Whether any word chooses among releases. Where none does, this machine does.
  [[nodiscard]] bool narrows_release() const;
  [[nodiscard]] bool names_components() const { return names(WordId::components) || inference; }
  // Whether any word says which files a toolkit holds.
  [[nodiscard]] bool names_content() const;
  // Whether `link-only` brings libraries that nothing named.
  [[nodiscard]] bool adds_every_library() const;
  // Empty where there is no project.
  [[nodiscard]] Path lock_path() const { return project ? project->folder / lock_file : Path(); }

  Words flags;  // as they were typed
  std::optional<Project> project;
  std::optional<Lock> lock;
  std::optional<Path> configured_toolkit;  // that of the build folder which `run` is to work in
  std::optional<Inference> inference;      // from --for
};

// What a command reads besides its flags.
struct Reach {
  Rank last = Rank::user_default;
  bool is_for_a_prefix = false;  // a prefix takes only its version from the default
};

UserRequest read_request(const Layer& flags, const Reach& reach, const UserPlaces& places);
UserRequest read_request(const Words& flags, Rank last, const UserPlaces& places);

// What the project's files say, over what was locked with them.
Layer project_layer(const Project& project, const std::optional<Lock>& lock);
// Empty where CUDAUP_CUDA is not set.
Layer variable_layer();

// For a command that chooses the lower layers itself. `lock` is one that the request is to follow.
UserRequest request_over(const Layer& flags, const Layer& below, std::optional<Lock> lock = std::nullopt);

}  // namespace cudaup
