#pragma once

#include "cli/toolkits.hpp"

namespace cudaup {

// Restores the bundle at this path or address. One that does not satisfy the request, or lacks what `plan` names, is
// refused before anything is written.
Match restore(Session& session, const Asked& asked, const std::string& bundle, const std::optional<Sha256>& sha256,
              const std::optional<Plan>& plan, const Destination& destination);

}  // namespace cudaup
