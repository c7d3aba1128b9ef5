#pragma once

#include "choose/context.hpp"
#include "resolve/words.hpp"

namespace cudaup {

struct Pin {
  Words words;
  Path file;
};

// In the current folder: .cuda-version for a version alone, which is by default the active toolkit's release, and
// cudaup.yaml for --for.
Pin pin(const Words& flags, Context& context);

}  // namespace cudaup
