#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// The sub-packages that workflows give Jimver/cuda-toolkit, in lower case and with "_" for "-".
struct JimverFacts {
  Strings left_out;  // no part of a toolkit here
  Strings only_on_windows;
  std::map<std::string, std::string> renamed;
};

void from_json(const nlohmann::json& json, JimverFacts& facts);
const JimverFacts& jimver_facts();

}  // namespace cudaup
