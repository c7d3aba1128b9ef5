#pragma once

#include "store/store.hpp"

namespace cudaup {

// More than there are cores, as many disks make each deletion wait.
constexpr std::size_t deleting_threads = 16;

// Deletes what nothing needs any more, and counts it.
class Garbage {
 public:
  // With `dry_run` it only counts.
  explicit Garbage(bool dry_run) : dry_run_(dry_run) {}

  // The entries that came from none of these archives, and unfinished work. The caller holds the home's lock alone.
  void sweep(const Store& store, const std::vector<Archive>& named);
  // All that interrupted commands left in a work folder.
  void empty_work_folder(const Path& folder);
  void discard(const Path& path);

  Strings components;
  std::size_t leftovers = 0;
  std::uint64_t bytes = 0;  // none for a file that has another name elsewhere

 private:
  bool dry_run_;
};

}  // namespace cudaup
