#pragma once

#include "app/context.hpp"
#include "resolve/words.hpp"

namespace cudaup {

// The flags, with plain words in place of --for: what it says, less the components that turn out not to exist.
Words settled_words(const Words& flags, Context& context);

struct Pin {
  Words words;
  Path file;
};

// In the current folder: .cuda-version for a version alone, which is by default the active toolkit's release, and
// cudaup.yaml for --for.
Pin pin(const Words& flags, Context& context);

}  // namespace cudaup
