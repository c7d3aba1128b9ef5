#pragma once

#include "activate/activation.hpp"
#include "choose/context.hpp"

namespace cudaup {

// uv reuses a wheel that it built earlier, whichever toolkit is active. Where the command is uv's, this notes the
// toolkit, and warns for as long as uv may hold wheels that another one built for this folder.
void warn_of_stale_wheels(const Strings& command, const Activation& activation, Context& context);

}  // namespace cudaup
