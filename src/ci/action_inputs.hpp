#pragma once

#include "choose/context.hpp"
#include "choose/settings.hpp"
#include "ci/cache_policy.hpp"
#include "matrix/matrix_check.hpp"
#include "os/process.hpp"

namespace cudaup {

// The inputs of the actions in action/, by name. Empty ones are left out.
using RawInputs = std::map<std::string, std::string>;

// They arrive as one JSON object.
RawInputs parse_raw_inputs(std::string_view json);
// In a container job, `${{ github.workspace }}` is the host's path. The runner translates it only at the start of a
// variable, so each input that takes paths comes as CUDAUP_INPUT_<NAME> too.
RawInputs with_paths_of_container(RawInputs inputs, const os::Environment& environment);

struct ActionInputs {
  // Refuses a name that no action has.
  static ActionInputs from(const RawInputs& inputs);

  Words words;
  Settings settings;
  NetworkSettings network;
  CacheUse cache = CacheUse::where_it_pays;
  bool register_visual_studio = true;
  MatrixFile matrix;
  bool prune = false;
};

}  // namespace cudaup
