#pragma once

#include "source/addition.hpp"

namespace cudaup {

// Links to the stubs, under the names by which a linker looks for what a shared library needs. No loader is told of it.
inline const std::string stubs_by_soname = "extras/link-stubs";

// Makes a Linux library look the same whatever carried it. `files` are the component's, at their places in the tree.

// Adds what a wheel lacks: the links to each library, stubs, and pkg-config and CMake files.
void complete_wheel(std::vector<Addition>& files, const Acquired& piece, const Version& release);

// Keeps the headers, the licence and any static libraries that are wanted, and puts a stub in place of each library.
// In stubs/ they have no name that the loader looks for.
void reduce_to_link_only(std::vector<Addition>& files, const Acquired& piece, const Version& release);

}  // namespace cudaup
