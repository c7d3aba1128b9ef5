#pragma once

#include "choose/context.hpp"
#include "store/garbage.hpp"

namespace cudaup {

// Removing what is installed.

struct Removal {
  Strings specs;  // releases, or names from `cudaup list`, a host compiler's too
  bool all = false;
  bool force = false;
};

// Gives their names. A name means that tree alone; a release means all of its trees.
Strings remove_toolkits(const Removal& removal, Context& context);
void remove_prefix(const Path& prefix, bool force, Context& context);

// From one toolkit: that of the prefix, or else the one that the SPEC means. Gives their names.
Strings remove_components(const std::string& components, const Removal& removal, const std::optional<Path>& prefix,
                          Context& context);

Garbage collect_all_garbage(bool dry_run, Context& context);

// The toolkit in the folder, whatever it holds.
Toolkit toolkit_at(const Path& prefix);
}  // namespace cudaup
