#pragma once

#include "ship/loader.hpp"
#include "toolkit/home.hpp"

namespace cudaup {

// Where a shipment is going. With nothing named, that is a machine with only the driver.
struct ShipmentPlace {
  static ShipmentPlace nowhere();
  // A toolkit or a plain folder, whose libraries the loader is pointed at.
  static ShipmentPlace in_prefix(const Path& prefix);
  // `typed` is as for --for.
  static ShipmentPlace in_environment(const std::string& typed);

  // The folders of this place that the loader is pointed at, for a shipment of this platform.
  [[nodiscard]] std::vector<Path> search_path(const Shipment& shipment, const Platform& platform) const;
  // Whether the files will stand in site-packages, and so find NVIDIA's wheels by relative paths.
  [[nodiscard]] bool installs(const Shipment& shipment) const;
  // Why an entry of a run path will not serve there, as in "cudaup's home". Empty where it may.
  [[nodiscard]] std::string objection_to(const std::string& entry, const Shipment& shipment,
                                         const std::optional<Home>& home) const;

  Path prefix;
  Path environment;
  Path site_packages;  // a made-up folder, unless an environment is named
  Path deployed_to;    // a folder that has been given the libraries
};

}  // namespace cudaup
