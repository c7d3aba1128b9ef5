#pragma once

#include "resolve/component.hpp"
#include "store/store.hpp"

namespace cudaup {

// One part of a component, to be fetched and laid into a tree.
struct Piece {
  Component component;
  Part part;
};

// A piece whose files are at hand.
struct Acquired : Piece {
  StoreEntry entry;
  bool is_borrowed = false;  // from somewhere other than the store that is written to
};

// A file or link to be added to a tree.
struct Addition {
  static Addition with_text(FileRecord record, std::string text) {
    record.size = text.size();
    record.checksum = checksum(text);
    return {.record = std::move(record), .text = std::move(text)};
  }

  FileRecord record;
  const Acquired* piece = nullptr;  // the one that holds it, at `source`
  std::string source;
  std::string text;  // its content, where no piece holds it
};

}  // namespace cudaup
