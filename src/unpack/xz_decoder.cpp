#include "unpack/xz_decoder.hpp"

#include "base/text.hpp"
#include "os/machine.hpp"
#include "unpack/xz_block.hpp"

namespace cudaup {

namespace {

// Matches reach all over the dictionary, so it goes into huge pages.
constexpr std::size_t huge_page = 2 * mebibyte;

void* allocate(void* /*unused*/, std::size_t /*one*/, std::size_t size) {
  void* memory = ::operator new (size, std::align_val_t{huge_page}, std::nothrow);
  if (memory != nullptr && size >= huge_page) {
    os::prefer_huge_pages(memory, size / huge_page * huge_page);
  }
  return memory;
}

void release(void* /*unused*/, void* memory) {
  ::operator delete (memory, std::align_val_t{huge_page});
}

constexpr lzma_allocator huge_pages{allocate, release, nullptr};

}  // namespace

struct XzDecoder::Stream {
  explicit Stream(bool is_large) { lzma.allocator = is_large ? &huge_pages : nullptr; }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { lzma_end(&lzma); }
  lzma_stream lzma = LZMA_STREAM_INIT;
};

XzDecoder::XzDecoder(ByteSource& source, Buffer output, const Cancel& cancel)
    : source_(source),
      cancel_(cancel),
      stream_(std::make_unique<Stream>(output.all().size() >= mebibyte)),
      input_(128 * kibibyte),
      output_(std::move(output)) {}

XzDecoder::~XzDecoder() = default;

std::uint64_t XzDecoder::memory_for(const XzSegmentStart& start) {
  // With its buffers, and what rounding to huge pages adds.
  return lzma_raw_decoder_memusage(XzBlock(start.block_header, start.check).filters.data()) + 2 * huge_page;
}

void XzDecoder::decode(const XzSegmentStart& start, const Reach& reach, const Emit& emit) {
  const XzBlock block(start.block_header, start.check);
  if (const auto status = lzma_raw_decoder(&stream_->lzma, block.filters.data()); status == LZMA_MEM_ERROR) {
    throw std::bad_alloc();
  } else if (status != LZMA_OK) {
    throw bad_xz("its filters are not supported");
  }
  skip_ = start.skip;
  filled_ = 0;
  fill_dictionary(start.window, emit);
  feed(start.chunk_header, emit);
  position_ = start.begin;
  for (auto end = reach(position_); end > position_; end = reach(position_)) {
    feed_range(position_, end, emit);
  }
  // An end marker makes liblzma confirm that the last chunk was whole, in the middle of a block too.
  if (!feed({"\0", 1}, emit)) {
    throw bad_xz("a chunk is cut short");
  }
  flush(emit);
}

void XzDecoder::fill_dictionary(const std::vector<XzSegmentStart::Stretch>& window, const Emit& emit) {
  auto type = lzma2::stored_with_new_dictionary;
  for (const auto& [size, offset] : window) {
    if (offset) {
      feed_range(*offset, *offset + lzma2::stored_header_size + size, emit);
      continue;
    }
    for (std::uint64_t left = size; left > 0; type = lzma2::stored) {
      const auto count = std::min<std::uint64_t>(left, 64 * kibibyte);
      std::string chunk{static_cast<char>(type), static_cast<char>((count - 1) / 256),
                        static_cast<char>((count - 1) % 256)};
      feed(chunk.append(count, '\0'), emit);
      left -= count;
    }
  }
}

void XzDecoder::feed_range(std::uint64_t begin, std::uint64_t end, const Emit& emit) {
  for (position_ = begin; position_ < end;) {
    const auto room = input_.all().first(std::min<std::uint64_t>(input_.all().size(), end - position_));
    const auto count = source_.read_some(position_, room, cancel_);
    position_ += count;
    if (count == 0 || feed(input_.first(count), emit)) {
      throw bad_xz("it ends early");
    }
  }
}

// True at the end of the data.
bool XzDecoder::feed(std::string_view bytes, const Emit& emit) {
  auto& lzma = stream_->lzma;
  lzma.next_in = as_bytes(bytes);
  lzma.avail_in = bytes.size();
  while (lzma.avail_in > 0 || (lzma.avail_out == 0 && !bytes.empty())) {
    cancel_.check();
    const auto free = output_.all().subspan(filled_);
    const std::size_t room = skip_ > 0 ? std::min<std::uint64_t>(skip_, free.size()) : free.size();
    lzma.next_out = reinterpret_cast<std::uint8_t*>(free.data());
    lzma.avail_out = room;
    const auto status = lzma_code(&lzma, LZMA_RUN);
    if (status != LZMA_OK && status != LZMA_STREAM_END) {
      throw bad_xz("it cannot be decoded");
    }
    if (skip_ > 0) {
      skip_ -= room - lzma.avail_out;
    } else {
      filled_ += room - lzma.avail_out;
      if (filled_ == output_.all().size()) {
        flush(emit);
      }
    }
    if (status == LZMA_STREAM_END) {
      return true;
    }
  }
  return false;
}

void XzDecoder::flush(const Emit& emit) {
  if (filled_ > 0) {
    output_ = emit(std::move(output_), std::exchange(filled_, 0), position_);
  }
}

XzCheck::XzCheck(int kind) : kind_(kind) {
  if (kind == LZMA_CHECK_SHA256) {
    sha256_.emplace();
  }
}

void XzCheck::add(std::string_view bytes) {
  if (sha256_) {
    sha256_->add(bytes);
  } else if (kind_ == LZMA_CHECK_CRC64) {
    crc_ = lzma_crc64(as_bytes(bytes), bytes.size(), crc_);
  } else if (kind_ == LZMA_CHECK_CRC32) {
    crc_ = lzma_crc32(as_bytes(bytes), bytes.size(), static_cast<std::uint32_t>(crc_));
  }
}

void XzCheck::expect(std::string_view stored) {
  if (sha256_ ? sha256_->finish().hex() != to_hex(stored) : little_endian(stored) != crc_) {
    throw bad_xz("a block fails its check");
  }
}

}  // namespace cudaup
