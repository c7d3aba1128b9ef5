#pragma once

#include "choose/context.hpp"

namespace cudaup {

// What was found in one toolkit or fetched compiler.
struct Verified {
  std::string name;
  Path root;
  std::vector<Damage> damage;
  std::optional<Error> failure;  // it could not be read, or not be repaired
};

enum class Repair : std::uint8_t { no, yes };

// The home's toolkits that the SPEC means; with none, all of them and the fetched compilers. One that fails does not
// stop the others.
std::vector<Verified> verify_home(const std::optional<std::string>& spec, Repair repair, Context& context);
Verified verify_prefix(const Path& prefix, Repair repair, Context& context);

}  // namespace cudaup
