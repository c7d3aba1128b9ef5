#pragma once

#include "fetch/servers.hpp"
#include "source/addition.hpp"
#include "store/store.hpp"

namespace cudaup {

struct Supply {
  const Store& store;
  std::vector<Store> fallbacks;  // used where they have a component, and never added to
  Servers& servers;
  Reporter& reporter;
  Store::Trust trust = Store::Trust::seal;
};

// Brings pieces into the store: downloads, digests, decoding and writes overlap, and archives run side by side.
// The result is in the order of `wanted`. An incidental one that would cost too much comes back with no entry.
std::vector<Acquired> acquire(const std::vector<Piece>& wanted, const Supply& supply);

// Refuses where the filesystem of `folder` lacks `needed` bytes.
void require_space(const Path& folder, std::uint64_t needed);

}  // namespace cudaup
