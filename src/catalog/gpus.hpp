#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// GPUs by name. A name is kept in lower case, without separators and trims: "rtx6000ada".
struct GpuFacts {
  struct Row {
    int number = 0;
    Strings names;
    bool is_geforce = false;  // and so without forward compatibility
    bool unconfirmed = false;
  };

  Strings brands;  // count only where the name is listed with one
  Strings trims;   // words that leave the architecture as it is; # stands for a number
  std::vector<Row> gpus;
  std::map<std::string, std::string> ambiguous;  // what to write instead
};

void from_json(const nlohmann::json& json, GpuFacts& facts);
const GpuFacts& gpu_facts();

}  // namespace cudaup
