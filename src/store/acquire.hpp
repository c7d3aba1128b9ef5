#pragma once

#include "fetch/servers.hpp"
#include "store/store.hpp"

namespace cudaup {

struct Acquired {
  Component component;
  StoreEntry entry;
  bool is_borrowed = false;  // from a store other than the one written to
};

struct Supply {
  const Store& store;
  std::vector<Store> fallbacks;  // used where they have a component, and never added to
  Servers& servers;
  Reporter& reporter;
  Store::Trust trust = Store::Trust::seal;
};

// Brings components into the store: downloads, digests, decoding and writes overlap, and archives run side by side.
// The result is in the order of `components`.
std::vector<Acquired> acquire(const std::vector<Component>& components, const Supply& supply);

// Refuses where the filesystem of `folder` lacks `needed` bytes.
void require_space(const Path& folder, std::uint64_t needed);

}  // namespace cudaup
