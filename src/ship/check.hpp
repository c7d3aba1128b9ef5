#pragma once

#include "choose/context.hpp"
#include "ship/findings.hpp"
#include "ship/place.hpp"

namespace cudaup {

// It runs nothing. It uses the network only for the symbols of wheels that a wheel requires, and does without them
// where that fails.
Findings check_shipment(const Shipment& shipment, const ShipmentPlace& place, Context& context);

}  // namespace cudaup
