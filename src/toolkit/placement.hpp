#pragma once

#include "toolkit/arrangement.hpp"

namespace cudaup {

enum class Sharing : std::uint8_t {
  with_store,  // reflinks, else read-only hard links, else copies
  none,        // the tree shares no inode with a store that outlives it
};

// Makes the files and links under `root`, whose folders exist. `store_is_private` says that the store that was written
// to is about to be deleted, so that its files may be taken over.
void place(const std::vector<Addition>& additions, const Path& root, Sharing sharing, bool store_is_private);

}  // namespace cudaup
