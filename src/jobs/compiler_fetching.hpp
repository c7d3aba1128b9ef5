#pragma once

#include "choose/decide.hpp"

namespace cudaup {

// `fetch-compiler`.

// Whether the request allows one to be fetched for this plan, and this machine has none that fits.
bool needs_fetched_compiler(const Choice& choice, Context& context);
// The newest compiler that fits, or the lock's. One that is not available is Fault::unsatisfiable.
void fetch_compiler_if_needed(const Choice& choice, Context& context);
// The one that would be fetched on the selection's platform: `earlier`, for as long as that will do.
std::optional<Compiler> compiler_to_lock(const Request& request, const Selection& selection,
                                         const std::optional<Compiler>& earlier, Context& context);

}  // namespace cudaup
