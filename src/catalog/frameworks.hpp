#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// Where Python packages record the CUDA that they were built with.
struct FrameworkFacts {
  struct Row {
    std::string title;
    Strings distributions;  // globs; without a file, the release is in the name, as in cupy-cuda12x
    std::string file;       // Python source, in which `key` is given a quoted version
    std::string key;
    bool pins_its_wheels = false;
    Strings cuda_headers;  // globs of its own headers that include those of `needs`
    Strings needs;         // components that its own headers include
    Strings may_need;
  };

  std::vector<Row> frameworks;  // the first that an environment has picks the release
  std::string runtime_wheel;
  std::string toolkit_wheel;
  std::string conda_package;
};

void from_json(const nlohmann::json& json, FrameworkFacts& facts);
const FrameworkFacts& framework_facts();

}  // namespace cudaup
