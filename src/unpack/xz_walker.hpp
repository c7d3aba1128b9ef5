#pragma once

#include <string>

#include "unpack/xz_decoder.hpp"

namespace cudaup {

class XzVisitor {
 public:
  virtual ~XzVisitor() = default;
  // Its chunks reach at least to `end`. Also ends the segment before, if its block has not ended.
  virtual void start_segment(XzSegmentStart start, std::uint64_t end) = 0;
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

// Reads the framing of an .xz file and the headers of its LZMA2 chunks, checks both against the file's index, and cuts
// it into segments that can be decoded side by side. Failures are Fault::integrity.
//
// After stored chunks the coder starts afresh, so a decoder can start there if it knows the dictionary. It does if all
// of that came from stored chunks.
void walk_xz(ByteSource& source, const XzLimits& limits, XzVisitor& visitor, const Cancel& cancel);

}  // namespace cudaup
