#pragma once

#include "toolkit/toolkit.hpp"

namespace cudaup {

// How a tree differs from its receipt.

struct Damage {
  FileRecord file;
  std::string problem;
  bool is_outside_tree = false;  // a file that the tree links to, by its absolute path
};

// Reads every file. A lost list of files is the only damage that can then be told.
std::vector<Damage> find_damage(const Toolkit& toolkit);
// Only looks whether each file is there.
std::vector<Damage> find_missing(const Toolkit& toolkit);
// The one file that tells at a glance whether the tree has been emptied: its compiler, or else its version.json.
bool seems_present(const Toolkit& toolkit);

}  // namespace cudaup
