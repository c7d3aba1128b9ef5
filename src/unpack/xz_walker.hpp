#pragma once

#include <string>

#include "base/source.hpp"

namespace cudaup {

// Where a decoder can start on its own: at a block, or inside one after enough stored data.
struct XzSegmentStart {
  std::string block_header;
  int check = 0;            // an lzma_check
  std::uint64_t begin = 0;  // of its compressed data

  // Inside a block, the decoder is first fed `padding`, the stored chunks from `stored_begin` to `stored_end`, and
  // `chunk_header`. The first two yield `skip` bytes, which fill its dictionary and are then dropped.
  std::string padding;
  std::uint64_t stored_begin = 0;
  std::uint64_t stored_end = 0;
  std::string chunk_header;
  std::uint64_t skip = 0;
};

class XzVisitor {
 public:
  virtual ~XzVisitor() = default;
  // Also ends the segment before, if its block has not ended.
  virtual void start_segment(XzSegmentStart start) = 0;
  // The current segment's chunks reach at least to `end`.
  virtual void extend(std::uint64_t end) = 0;
  // With the check value that is stored after it.
  virtual void end_block(std::string check) = 0;
};

struct XzLimits {
  std::uint64_t decoded_size;
  // A block is not split into segments that decode to less than this.
  std::uint64_t smallest_segment = std::uint64_t{32} << 20U;
};

// Reads the framing of an .xz file and the headers of its LZMA2 chunks, decoding nothing, and checks both against the
// file's index. Failures are Fault::integrity.
void walk_xz(Source& source, const XzLimits& limits, XzVisitor& visitor, const Cancel& cancel);

}  // namespace cudaup
