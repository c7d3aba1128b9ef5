#pragma once

#include <functional>

#include "base/text.hpp"
#include "store/garbage.hpp"
#include "toolkit/home.hpp"

namespace cudaup {

// Removes the trees whose owners are gone or have moved on, then all that no tree uses.
// Waits until nothing else is changing the home. With `dry_run` it only counts. `more` is asked under the lock.
Garbage collect_garbage(const Home& home, bool dry_run, Reporter& reporter,
                        const std::function<std::vector<Path>()>& more);

// Is given the root, under its lock, once the toolkit is gone from it.
using AfterRemoval = std::function<void(const Path&)>;

// Removes a toolkit from the home, or what an interrupted removal left of it. The store keeps its components.
void remove_toolkit(const Home& home, const std::string& name, bool force, Reporter& reporter,
                    const AfterRemoval& after);
void remove_standalone(const Path& root, bool force, Reporter& reporter, const AfterRemoval& after);

}  // namespace cudaup
