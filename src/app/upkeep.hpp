#pragma once

#include "app/context.hpp"

namespace cudaup {

// Removing and checking what is installed.

struct Removal {
  Strings specs;  // releases, or names from `cudaup list`
  bool all = false;
  bool force = false;
};

// Gives their names. A name means that tree alone; a release means all of its trees.
Strings remove_toolkits(const Removal& removal, Context& context);
void remove_prefix(const Path& prefix, bool force, Context& context);

// The toolkit in the folder, whatever it holds.
Toolkit toolkit_at(const Path& prefix);
// The trees in the home that the SPEC means. A damaged receipt is an error here.
std::vector<Toolkit> own_toolkits(const std::optional<std::string>& spec, Context& context);

}  // namespace cudaup
