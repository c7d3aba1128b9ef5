#pragma once

#include <deque>

#include "base/parallel.hpp"
#include "unpack/decode_pool.hpp"
#include "unpack/xz_walker.hpp"

namespace cudaup {

// The decoded bytes of an .xz file, in order, from as many decoders as its segments and the pool allow.
// The segment being read keeps a few buffers ahead of the reader. Later ones hold a block's worth in memory and put
// the rest in a scratch file.
class XzReader : private XzVisitor {
 public:
  XzReader(ByteSource& source, const XzLimits& limits, DecodePool& pool, Path scratch, const Cancel& cancel);
  XzReader(const XzReader&) = delete;
  XzReader& operator=(const XzReader&) = delete;
  ~XzReader() override;

  // Valid until the next call. Empty at the end, once every check has passed.
  std::string_view next();
  // How much of the archive has been decoded, and in how many parts.
  [[nodiscard]] std::uint64_t consumed() const { return consumed_; }
  [[nodiscard]] std::pair<std::size_t, std::size_t> blocks_and_segments() const;

 private:
  struct Piece {
    Buffer buffer;  // none where it is in the scratch file
    std::uint64_t scratch_offset;
    std::size_t size;
  };
  struct Segment {
    XzSegmentStart start;
    std::uint64_t end = 0;
    bool has_ended = false;  // the walker has found all of it
    std::optional<std::string> block_check;
    std::deque<Piece> pieces;
    std::size_t pieces_in_memory = 0;
    bool is_decoded = false;
    Budget::Share place_ahead;  // these two are held until the reader has caught up
    Budget::Share memory_ahead;
  };

  void start_segment(XzSegmentStart start, std::uint64_t end) override;
  void extend(std::uint64_t end) override;
  void end_block(std::string check) override;

  void guarded(const std::function<void()>& work);
  void work();
  Segment* claim_segment(std::optional<XzDecoder>& decoder, Budget::Share& decoder_memory);
  bool try_admit(Segment& segment, Budget::Share& decoder_memory);
  Buffer emit(Segment& segment, Buffer buffer, std::size_t size);
  std::optional<Piece> take_piece();

  ByteSource& source_;
  XzLimits limits_;
  DecodePool& pool_;
  Path scratch_path_;

  mutable std::mutex mutex_;
  std::condition_variable input_found_;
  std::condition_variable output_ready_;
  std::condition_variable output_taken_;
  std::deque<Segment> segments_;  // from the one being read on
  std::size_t started_ = 0;       // of those
  std::size_t block_count_ = 0;
  std::size_t segment_count_ = 0;
  bool is_walked_ = false;
  std::optional<Error> failure_;
  std::optional<os::File> scratch_;
  std::uint64_t scratch_size_ = 0;
  std::atomic<std::uint64_t> consumed_ = 0;

  Buffer current_;
  std::optional<XzCheck> check_;
  const Cancel& cancel_;
  // Only the walker's thread starts workers, so they get the priority that the reader had at first.
  ThreadGroup workers_{cancel_};
  ThreadGroup walker_{cancel_};
};

}  // namespace cudaup
