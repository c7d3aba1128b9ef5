#pragma once

#include "choose/context.hpp"
#include "mirror/mirror_folder.hpp"

namespace cudaup {

// Copies these releases into the folder or, with none, what the project's lock or request means.
MirrorReport fill_mirror(const Path& folder, const Strings& specs, const Words& flags, bool locked, Context& context);

}  // namespace cudaup
