#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// The words of platforms' names in Docker, Rust, conda and runner labels.
struct MachineFacts {
  std::map<std::string, Strings> systems;
  std::map<std::string, Strings> processors;
  Strings without_cuda;
  Strings fillers;
};

void from_json(const nlohmann::json& json, MachineFacts& facts);
const MachineFacts& machine_facts();

}  // namespace cudaup
