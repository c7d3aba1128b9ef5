#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/byte_source.hpp"
#include "base/digest.hpp"
#include "unpack/buffer.hpp"

namespace cudaup {

// Where a decoder can start on its own: at a block, or inside one after stored data.
struct XzSegmentStart {
  // Decoded bytes: those of the stored chunk at `offset`, or zeros where there is none.
  struct Stretch {
    std::uint64_t size;
    std::optional<std::uint64_t> offset;
  };

  std::string block_header;
  int check = 0;            // an lzma_check
  std::uint64_t begin = 0;  // of its compressed data

  // Inside a block, the dictionary is first filled from `window`, and `chunk_header` stands in for the first chunk's
  // own. The first `skip` bytes are dropped.
  std::vector<Stretch> window;
  std::string chunk_header;
  std::uint64_t skip = 0;
};

// One thread's liblzma decoder, used for one segment after another.
class XzDecoder {
 public:
  // Is given each buffer as it fills, with the bytes used and the position reached in the archive, and hands back an
  // empty one.
  using Emit = std::function<Buffer(Buffer, std::size_t, std::uint64_t)>;
  // Waits until the segment is known to reach past the given position, or to end, and gives how far it reaches.
  using Reach = std::function<std::uint64_t(std::uint64_t)>;

  XzDecoder(ByteSource& source, Buffer output, const Cancel& cancel);
  ~XzDecoder();

  static std::uint64_t memory_for(const XzSegmentStart& start);
  void decode(const XzSegmentStart& start, const Reach& reach, const Emit& emit);

 private:
  struct Stream;
  bool feed(std::string_view bytes, const Emit& emit);
  void feed_range(std::uint64_t begin, std::uint64_t end, const Emit& emit);
  void fill_dictionary(const std::vector<XzSegmentStart::Stretch>& window, const Emit& emit);
  void flush(const Emit& emit);

  ByteSource& source_;
  const Cancel& cancel_;
  std::unique_ptr<Stream> stream_;
  Buffer input_;
  Buffer output_;
  std::size_t filled_ = 0;
  std::uint64_t skip_ = 0;
  std::uint64_t position_ = 0;
};

// A block's own check, which can only be taken where its segments come together again.
class XzCheck {
 public:
  explicit XzCheck(int kind);
  void add(std::string_view bytes);
  void expect(std::string_view stored);

 private:
  int kind_;
  std::uint64_t crc_ = 0;
  std::optional<Sha256Hasher> sha256_;
};

}  // namespace cudaup
