#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace cudaup {

// NVIDIA's header-only archives, which compress best, unpack to about 20 times their size.
constexpr std::uint64_t unpacked_limit(std::uint64_t archive_size) {
  return 256 * mebibyte + 100 * archive_size;
}

inline Error too_large(std::uint64_t limit) {
  return refused_content("it unpacks to more than " + human_bytes(limit) + ", the limit for an archive of its size");
}

// From this size on, a file is written past the page cache: it has to reach the disk before the install ends anyway.
constexpr std::uint64_t large_file = mebibyte;

}  // namespace cudaup
