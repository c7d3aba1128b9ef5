#pragma once

#include "toolkit/arrangement.hpp"

namespace cudaup {

enum class Sharing : std::uint8_t {
  none,             // reflinks, else copies: the tree shares no inode with a store that outlives it
  read_only,        // reflinks, else read-only hard links, else copies
  with_store_only,  // the same, but a file that another tree has is not linked, as a write would reach that tree
  writable,         // as the last, and with NVIDIA's own modes
};

// Gives a file that has all its bytes the time that its archive gave it, and starts it on its way to the disk.
void finish_recorded_file(const os::File& file, const FileRecord& record);
void write_recorded_file(const Path& path, std::string_view bytes, const FileRecord& record, bool read_only);

// Makes the files and links under `root`, whose folders exist. `store_is_private` says that the store that was written
// to is about to be deleted, so that its files may be taken over.
void place(const std::vector<Addition>& additions, const Path& root, Sharing sharing, bool store_is_private);

}  // namespace cudaup
