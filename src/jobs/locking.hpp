#pragma once

#include "choose/context.hpp"
#include "project/lock.hpp"

namespace cudaup {

struct WrittenLock {
  Lock lock;
  Path path;
  bool is_changed;
};

// Writes the project's lock. It changes only the words that it is given and, unless told to upgrade, keeps every
// version that still fits.
WrittenLock update_lock(const Words& flags, bool upgrade, Context& context);

}  // namespace cudaup
