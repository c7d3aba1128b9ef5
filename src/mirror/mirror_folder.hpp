#pragma once

#include "fetch/servers.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

struct MirroredComponent {
  Component component;
  Version cuda;
  // False where only a lock says that it is this component. Its archive is then served, and no manifest names it.
  bool is_confirmed;
};

struct MirrorReport {
  std::size_t copied = 0;
  std::size_t present = 0;
  std::uint64_t copied_bytes = 0;
};

// Copies the components' archives into NVIDIA's layout under `folder`. Archives appear verified and by rename, then
// their manifests, then the listings, so that whoever is being served never finds a name without its file.
// A manifest holds only what the folder has, as an archive or as a wheel.
MirrorReport update_mirror(const Path& folder, const std::vector<MirroredComponent>& components, Servers& servers,
                           Reporter& reporter);

}  // namespace cudaup
