#pragma once

#include "toolkit/installer.hpp"

namespace cudaup {

struct BundleSource {
  Mirrors place;  // its one origin is the bundle's own address or path
  std::optional<Sha256> sha256;
  // Called with what the bundle holds, before anything is written. It may throw.
  std::function<void(const Selection&)> check;
};

// Decodes and writes on every core while the bundle arrives. Nothing shows before all of it has passed its checks.
Toolkit restore_bundle(const BundleSource& source, TreeInstaller& installer, const Destination& destination,
                       Reporter& reporter);

}  // namespace cudaup
