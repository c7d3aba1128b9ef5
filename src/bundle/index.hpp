#pragma once

#include "toolkit/toolkit.hpp"

namespace cudaup {

// A bundle is an ordinary tar.zst of a standalone tree, in independent frames. A skippable frame in front, which tar
// and zstd pass over, holds this index, so that a restore can hand frames to any core and never parses the tar.
struct BundleIndex {
  struct Frame {
    std::uint32_t packed_size;
    std::uint32_t size;
  };

  static constexpr std::size_t header_size = 8;
  static constexpr std::size_t largest_frame = 4 * mebibyte;

  // The size of what follows these first bytes of a bundle.
  static std::size_t size_after(std::string_view header);
  // Checks the paths as an archive's are checked. Failures are Fault::integrity.
  static BundleIndex read(std::string_view packed);
  // With its header.
  [[nodiscard]] std::string write() const;

  Receipt receipt;
  FileList files;
  std::vector<std::uint64_t> offsets;  // of each file's content in the tar, in ascending order
  std::vector<Frame> frames;
};

Error damaged_bundle(const std::string& cause);

}  // namespace cudaup
