#pragma once

#include <cstdint>
#include <span>

#include "base/cancel.hpp"

namespace cudaup {

// Bytes that may still be arriving. Any number of threads may read at once.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Waits for the byte at `offset`, then gives what is there. Zero means the end.
  virtual std::size_t read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& cancel) = 0;
  // Waits until all has arrived and passed its check, and gives the size.
  virtual std::uint64_t complete(const Cancel& cancel) = 0;

  // Fills the buffer unless the end comes first.
  std::size_t read(std::uint64_t offset, std::span<char> buffer, const Cancel& cancel) {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      const auto count = read_some(offset + filled, buffer.subspan(filled), cancel);
      if (count == 0) {
        break;
      }
      filled += count;
    }
    return filled;
  }
};

}  // namespace cudaup
