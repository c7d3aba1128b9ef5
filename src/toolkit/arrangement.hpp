#pragma once

#include "store/acquire.hpp"

namespace cudaup {

// A file or link to be added to a tree.
struct Addition {
  static Addition with_text(FileRecord record, std::string text);

  FileRecord record;
  const Acquired* part = nullptr;  // the store entry that holds it, at `source`
  std::string source;
  std::string text;  // its content, where it is not from the store
};

struct Arrangement {
  std::vector<Addition> additions;
  Strings repaired;
};

// What `FileRecord::owner` says for this component.
std::string owner_name(const Component& component, const Selection& toolkit);

// Where the files of `parts` go in a classic tree that already holds `existing`. `toolkit` is the whole that results.
// Writes nothing. Paths that could leave the tree or collide are Fault::integrity.
Arrangement arrange(const Selection& toolkit, const std::vector<Acquired>& parts, const FileList& existing);

}  // namespace cudaup
