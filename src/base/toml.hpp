#pragma once

#include "base/json.hpp"

namespace cudaup {

// Tables, arrays and strings as their JSON likes; any other value is null. Failures are Fault::input and name the line.
Json parse_toml(std::string_view text);

}  // namespace cudaup
