#pragma once

#include "choose/context.hpp"
#include "ship/load_report.hpp"
#include "ship/place.hpp"

namespace cudaup {

// It runs nothing. It uses the network only for the symbols of wheels that a wheel requires, and does without them
// where that fails.
LoadReport check_shipment(const Shipment& shipment, const ShipmentPlace& place, Context& context);

}  // namespace cudaup
