#pragma once

#include "elf/exports.hpp"

namespace cudaup::elf {

// The two ends of a library. A linker puts the symbol tables at the start, and patchelf moves some to the end.
struct Ends {
  std::string start;
  std::string end;  // may be empty, and may have wrong bytes in it
  std::uint64_t file_size = 0;
};

// The dynamic section, which says where the tables are, may lie anywhere between. So they are found by their shape, and
// each name is proved by its hash. `file_name` is taken for the SONAME where the library defines no symbol versions and
// has that name among its strings.
std::optional<Exports> exports_from_ends(const Ends& ends, const std::string& file_name);

}  // namespace cudaup::elf
