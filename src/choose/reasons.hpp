#pragma once

#include "resolve/request.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

// Why a component is in the plan of a request with --for. Empty for any other request.
std::string reason_for(const Component& component, const Selection& selection, const Request& request);

}  // namespace cudaup
