#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// What CI matrices call their columns, in lower case and without separators.
struct MatrixFacts {
  std::map<std::string, Strings> columns;  // by word, besides the word's own name
  std::map<std::string, Strings> maybe;    // the same, but only where the value reads as that word
  Strings runners;                         // these hold labels, which may say a system and a processor
  Strings no_cuda;                         // values of the version column
  Strings any_cuda;
  Strings cuda_in_name;  // a column with one of these in its name is plainly about CUDA
};

void from_json(const nlohmann::json& json, MatrixFacts& facts);
const MatrixFacts& matrix_facts();

}  // namespace cudaup
