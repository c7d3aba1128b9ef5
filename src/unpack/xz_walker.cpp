#include "unpack/xz_walker.hpp"

#include <deque>
#include <memory>

#include "base/text.hpp"
#include "unpack/unpack_limits.hpp"
#include "unpack/xz_block.hpp"

namespace cudaup {
namespace {

using namespace lzma2;

constexpr std::uint64_t most_decoder_memory = 128 * mebibyte;  // `xz -9` needs 65 MiB.

struct Chunk {
  [[nodiscard]] bool resets_dictionary() const {
    return control == stored_with_new_dictionary || control >= with_new_dictionary;
  }

  std::string header;
  unsigned control;
  std::uint64_t decoded_size;
  std::uint64_t data_begin;
  std::uint64_t end;
};

// The latest run of stored chunks, no more of them than fill the dictionary. Those can be read without decoding.
class Window {
 public:
  explicit Window(std::uint64_t dictionary_size) : dictionary_size_(dictionary_size) {}

  void add(std::uint64_t offset, const Chunk& chunk) {
    // Real chunks have about 64 KiB or more; a flood of tiny ones must not use up memory.
    if (constexpr std::size_t most_chunks = 4096; chunk.control != stored || stretches_.size() == most_chunks) {
      stretches_.clear();
      size_ = 0;
      return;
    }
    stretches_.push_back({chunk.decoded_size, offset});
    size_ += chunk.decoded_size;
    while (size_ - stretches_.front().size >= dictionary_size_) {
      size_ -= stretches_.front().size;
      stretches_.pop_front();
    }
  }

  [[nodiscard]] bool is_known() const { return size_ >= dictionary_size_; }

  // For a decoder that starts at this chunk. `position` counts from the dictionary's last reset.
  [[nodiscard]] XzSegmentStart start_at(XzSegmentStart start, const Chunk& chunk, char properties,
                                        std::uint64_t position) const {
    // LZMA's contexts use the position's low four bits, so the new decoder must count from a like position.
    constexpr std::uint64_t alignment = 16;
    start.window = {{alignment + (position - size_) % alignment, std::nullopt}};
    start.window.insert(start.window.end(), stretches_.begin(), stretches_.end());
    start.skip = start.window.front().size + size_;
    start.chunk_header =
        static_cast<char>(with_new_properties | (chunk.control & size_bits)) + chunk.header.substr(1, 4) + properties;
    start.begin = chunk.data_begin;
    return start;
  }

 private:
  std::uint64_t dictionary_size_;
  std::deque<XzSegmentStart::Stretch> stretches_;
  std::uint64_t size_ = 0;
};

class Walker {
 public:
  Walker(ByteSource& source, const XzLimits& limits, XzVisitor& visitor, const Cancel& cancel)
      : source_(source), limits_(limits), visitor_(visitor), cancel_(cancel) {}

  void walk() {
    do {
      walk_stream();
    } while (skip_stream_padding());
  }

 private:
  std::string peek(std::size_t size) { return read(offset_, size); }

  std::string read(std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    if (source_.read(offset, bytes, cancel_) != size) {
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

  Chunk chunk_at(std::uint64_t offset) {
    cancel_.check();
    auto header = read(offset, 6);  // The index and footer follow, so there are always six more bytes.
    const auto* byte = as_bytes(header);
    const unsigned control = byte[0];
    const std::uint64_t low_size = byte[1] * 256U + byte[2] + 1;
    if (control == end_of_block) {
      return {header, control, 0, offset + 1, offset + 1};
    }
    if (control <= stored) {
      return {header, control, low_size, offset + stored_header_size, offset + stored_header_size + low_size};
    }
    if (control < compressed) {
      throw bad_xz("a chunk has an unknown type");
    }
    const auto data_begin = offset + (control >= with_new_properties ? 6 : 5);
    return {header, control, (std::uint64_t{control & size_bits} << 16U) + low_size, data_begin,
            data_begin + std::uint64_t{byte[3]} * 256 + byte[4] + 1};
  }

  // Gives the block's decoded size.
  std::uint64_t walk_chunks(const XzSegmentStart& block, std::uint64_t dictionary_size) {
    visitor_.start_segment(block, offset_);
    Window window(dictionary_size);
    const auto block_begin = decoded_;
    auto segment_begin = decoded_;
    auto dictionary_begin = decoded_;
    std::optional<char> properties;
    for (auto chunk = chunk_at(offset_); chunk.control != end_of_block; chunk = chunk_at(offset_)) {
      if (chunk.resets_dictionary()) {
        dictionary_begin = decoded_;
        properties.reset();
        window = Window(dictionary_size);
      }
      properties = chunk.control >= with_new_properties ? chunk.header[5] : properties;
      if (chunk.control >= with_new_state && properties && window.is_known() &&
          decoded_ - segment_begin >= limits_.smallest_segment) {
        visitor_.start_segment(window.start_at(block, chunk, *properties, decoded_ - dictionary_begin),
                               chunk.data_begin);
        segment_begin = decoded_;
      }
      window.add(offset_, chunk);
      decoded_ += chunk.decoded_size;
      if (decoded_ > limits_.decoded_size) {
        throw too_large(limits_.decoded_size);
      }
      visitor_.extend(offset_ = chunk.end);
    }
    ++offset_;
    return decoded_ - block_begin;
  }

  ByteSource& source_;
  const XzLimits& limits_;
  XzVisitor& visitor_;
  const Cancel& cancel_;
  std::uint64_t offset_ = 0;
  std::uint64_t decoded_ = 0;
};

}  // namespace

void walk_xz(ByteSource& source, const XzLimits& limits, XzVisitor& visitor, const Cancel& cancel) {
  Walker(source, limits, visitor, cancel).walk();
}

}  // namespace cudaup
