#pragma once

#include "choose/context.hpp"

namespace cudaup {

// Words that can be stored, in place of --for.

// The flags, with what --for finds added to the components that `below` names. What turns out not to exist is left out.
// No word of `below` is overruled, but for the version.
Words settled_words(const Words& flags, const Layer& below, Context& context);
// The same, over CUDAUP_CUDA and the files of the project here.
Words settled_words(const Words& flags, Context& context);

}  // namespace cudaup
