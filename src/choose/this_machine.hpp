#pragma once

#include "choose/context.hpp"

namespace cudaup {

// What this machine's driver, GPUs, compilers and glibc add to a request.

// With values in place of `auto`, `native` and a compiler's path.
Request filled_in(Request request, Context& context);
// Refuses those instead. `what` cannot hold them, as in "a lock".
void require_no_machine_words(const Request& request, const Words& words, const std::string& what);

// For a request that does not narrow the release: with all that this machine has.
Request narrowed_to_machine(Request request, const Driver& driver, Context& context);

// Why programs that this release builds would not run here. What the request names itself is not asked again.
Strings objections_of_machine(const Request& request, const Version& release, const Driver& driver);

}  // namespace cudaup
