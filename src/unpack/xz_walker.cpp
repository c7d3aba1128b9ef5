#include "unpack/xz_walker.hpp"

#include <deque>
#include <memory>

#include "base/text.hpp"
#include "unpack/unpack_limits.hpp"
#include "unpack/xz_block.hpp"

namespace cudaup {
namespace {

// The first byte of an LZMA2 chunk.
constexpr unsigned end_of_block = 0x00;
constexpr unsigned stored_with_new_dictionary = 0x01;
constexpr unsigned stored = 0x02;
constexpr unsigned compressed = 0x80;
constexpr unsigned with_new_state = 0xa0;
constexpr unsigned with_new_properties = 0xc0;
constexpr unsigned with_new_dictionary = 0xe0;
constexpr unsigned size_bits = 0x1f;

constexpr std::uint64_t most_decoder_memory = 128 * mebibyte;  // `xz -9` needs 65 MiB.

// The latest stored chunks in a row, no more of them than fill the dictionary.
class StoredRun {
 public:
  explicit StoredRun(std::uint64_t dictionary_size) : dictionary_size_(dictionary_size) {}

  void add(std::uint64_t offset, std::uint64_t size) {
    chunks_.emplace_back(offset, size);
    size_ += size;
    while (size_ - chunks_.front().second >= dictionary_size_) {
      size_ -= chunks_.front().second;
      chunks_.pop_front();
    }
    // Real stored chunks are about 64 KiB; a flood of tiny ones must not use up memory.
    if (constexpr std::size_t most_chunks = 1U << 16U; chunks_.size() > most_chunks) {
      clear();
    }
  }
  void clear() {
    chunks_.clear();
    size_ = 0;
  }
  [[nodiscard]] bool fills_dictionary() const { return size_ >= dictionary_size_; }
  [[nodiscard]] std::uint64_t begin() const { return chunks_.front().first; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  std::uint64_t dictionary_size_;
  std::deque<std::pair<std::uint64_t, std::uint64_t>> chunks_;
  std::uint64_t size_ = 0;
};

class Walker {
 public:
  Walker(Source& source, const XzLimits& limits, XzVisitor& visitor, const Cancel& cancel)
      : source_(source), limits_(limits), visitor_(visitor), cancel_(cancel) {}

  void walk() {
    do {
      walk_stream();
    } while (skip_stream_padding());
  }

 private:
  std::string peek(std::size_t size) {
    std::string bytes(size, '\0');
    if (source_.read(offset_, bytes, cancel_) != size) {
      throw bad_xz("it ends early");
    }
    return bytes;
  }

  std::string take(std::size_t size) {
    auto bytes = peek(size);
    offset_ += size;
    return bytes;
  }

  // False at the end of the file.
  bool skip_stream_padding() {
    for (std::array<char, 1> byte{}; source_.read(offset_, byte, cancel_) != 0; offset_ += 4) {
      cancel_.check();
      if (peek(4) != std::string(4, '\0')) {
        return true;
      }
    }
    return false;
  }

  void walk_stream() {
    lzma_stream_flags header{};
    if (lzma_stream_header_decode(&header, as_bytes(take(LZMA_STREAM_HEADER_SIZE))) != LZMA_OK) {
      throw bad_xz("it does not start as an xz stream does");
    }
    const auto end_index = [](lzma_index_hash* hash) { lzma_index_hash_end(hash, nullptr); };
    const std::unique_ptr<lzma_index_hash, decltype(end_index)> index(lzma_index_hash_init(nullptr, nullptr),
                                                                      end_index);
    if (!index) {
      throw std::bad_alloc();
    }
    while (const auto size_byte = *as_bytes(peek(1))) {
      walk_block(take(lzma_block_header_size_decode(size_byte)), header.check, index.get());
    }
    std::array<char, 4096> buffer{};
    for (auto status = LZMA_OK; status != LZMA_STREAM_END;) {
      const auto count = source_.read_some(offset_, buffer, cancel_);
      std::size_t used = 0;
      status = lzma_index_hash_decode(index.get(), as_bytes({buffer.data(), count}), &used, count);
      if (status != LZMA_OK && status != LZMA_STREAM_END) {
        throw bad_xz("its index does not match its blocks");
      }
      offset_ += used;
    }
    lzma_stream_flags footer{};
    if (lzma_stream_footer_decode(&footer, as_bytes(take(LZMA_STREAM_HEADER_SIZE))) != LZMA_OK ||
        lzma_stream_flags_compare(&header, &footer) != LZMA_OK ||
        footer.backward_size != lzma_index_hash_size(index.get())) {
      throw bad_xz("its footer does not match");
    }
  }

  void walk_block(const std::string& header, lzma_check check, lzma_index_hash* index) {
    XzBlock parsed(header, check);
    if (lzma_raw_decoder_memusage(parsed.filters.data()) > most_decoder_memory) {
      throw bad_xz("its filters are unknown, or need more than the limit of 128 MiB");
    }
    // Another filter in front of LZMA2 has state of its own, so such a block is never split.
    const auto& first = parsed.filters.front();
    const auto dictionary_size =
        first.id == LZMA_FILTER_LZMA2 ? static_cast<const lzma_options_lzma*>(first.options)->dict_size : UINT64_MAX;
    const auto begin = offset_;
    const auto decoded = walk_chunks({.block_header = header, .check = check, .begin = begin}, dictionary_size);
    auto& block = parsed.block;
    if ((block.compressed_size != LZMA_VLI_UNKNOWN && block.compressed_size != offset_ - begin) ||
        (block.uncompressed_size != LZMA_VLI_UNKNOWN && block.uncompressed_size != decoded)) {
      throw bad_xz("a block is not of the size that its header gives");
    }
    block.compressed_size = offset_ - begin;
    const auto padding = take((4 - block.compressed_size % 4) % 4);
    if (padding != std::string(padding.size(), '\0') ||
        lzma_index_hash_append(index, lzma_block_unpadded_size(&block), decoded) != LZMA_OK) {
      throw bad_xz("a block does not end properly");
    }
    visitor_.end_block(take(lzma_check_size(check)));
  }

  // Gives the block's decoded size.
  std::uint64_t walk_chunks(XzSegmentStart start, std::uint64_t dictionary_size) {
    visitor_.start_segment(start);
    StoredRun run(dictionary_size);
    std::uint64_t in_block = 0;
    std::uint64_t in_segment = 0;
    std::uint64_t position = 0;  // since the dictionary was last reset
    std::optional<char> properties;
    while (true) {
      cancel_.check();
      const auto header = peek(6);  // The index and footer follow, so there are always six more bytes.
      const auto* byte = as_bytes(header);
      const unsigned control = byte[0];
      const std::uint64_t low_size = byte[1] * 256U + byte[2] + 1;
      if (control == end_of_block) {
        ++offset_;
        return in_block;
      }
      if (control > stored && control < compressed) {
        throw bad_xz("a chunk has an unknown type");
      }
      if (control == stored_with_new_dictionary || control >= with_new_dictionary) {
        position = 0;
        properties.reset();
        run.clear();
      }
      std::uint64_t size = low_size;
      if (control < compressed) {
        if (control == stored) {
          run.add(offset_, size);
        }
        offset_ += 3 + size;
      } else {
        size += std::uint64_t{control & size_bits} << 16U;
        const std::size_t header_size = control >= with_new_properties ? 6 : 5;
        properties = control >= with_new_properties ? header[5] : properties;
        // No match can reach behind the stored chunks, and the coder starts afresh: nothing earlier matters.
        if (control >= with_new_state && properties && run.fills_dictionary() &&
            in_segment >= limits_.smallest_segment) {
          split(start, run, position);
          start.chunk_header =
              static_cast<char>(with_new_properties | (control & size_bits)) + header.substr(1, 4) + *properties;
          start.begin = offset_ + header_size;
          visitor_.start_segment(start);
          in_segment = 0;
        }
        run.clear();
        offset_ += header_size + byte[3] * 256U + byte[4] + 1;
      }
      in_block += size;
      in_segment += size;
      position += size;
      if ((decoded_ += size) > limits_.decoded_size) {
        throw too_large(limits_.decoded_size);
      }
      visitor_.extend(offset_);
    }
  }

  void split(XzSegmentStart& start, const StoredRun& run, std::uint64_t position) const {
    // LZMA's contexts use the position's low four bits, so the new decoder must count from a like position.
    constexpr std::uint64_t alignment = 16;
    const auto padding = alignment + (position - run.size()) % alignment;
    start.padding = std::string{static_cast<char>(stored_with_new_dictionary), '\0', static_cast<char>(padding - 1)} +
                    std::string(padding, '\0');
    start.stored_begin = run.begin();
    start.stored_end = offset_;
    start.skip = padding + run.size();
  }

  Source& source_;
  const XzLimits& limits_;
  XzVisitor& visitor_;
  const Cancel& cancel_;
  std::uint64_t offset_ = 0;
  std::uint64_t decoded_ = 0;
};

}  // namespace

void walk_xz(Source& source, const XzLimits& limits, XzVisitor& visitor, const Cancel& cancel) {
  Walker(source, limits, visitor, cancel).walk();
}

}  // namespace cudaup
