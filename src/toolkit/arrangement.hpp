#pragma once

#include "resolve/selection.hpp"
#include "source/acquire.hpp"

namespace cudaup {

struct Arrangement {
  std::vector<Addition> additions;
  Strings repaired;
};

// What `FileRecord::components` calls this one.
std::string name_in_file_list(const Component& component, const Selection& toolkit);

// Where the files of `pieces` go in a classic tree that already holds `existing`. `toolkit` is the whole that results.
// A file of `existing` is never replaced; it only notes each component that turns out to ship it too.
// Writes nothing. Paths that could leave the tree or collide are Fault::integrity.
Arrangement arrange(const Selection& toolkit, const std::vector<Acquired>& pieces, FileList& existing);

}  // namespace cudaup
