#include "unpack/xz_reader.hpp"

#include "base/text.hpp"
#include "unpack/xz_block.hpp"

namespace cudaup {
namespace {

constexpr std::size_t buffers_while_read = 6;
constexpr std::size_t buffers_ahead = 24;  // One of NVIDIA's blocks.
constexpr std::size_t most_workers = 16;
constexpr std::size_t most_waiting_segments = 1024;

}  // namespace

XzReader::XzReader(ByteSource& source, const XzLimits& limits, DecodePool& pool, Path scratch, const Cancel& cancel)
    : source_(source), limits_(limits), pool_(pool), scratch_path_(std::move(scratch)), cancel_(cancel) {
  walker_.start([this] {
    guarded([this] { walk_xz(source_, limits_, *this, walker_.cancel()); });
    const std::lock_guard lock(mutex_);
    is_walked_ = true;
    output_ready_.notify_all();
    output_taken_.notify_all();
  });
}

XzReader::~XzReader() {
  walker_.stop();
  workers_.stop();

  pool_.buffers.give_back(std::move(current_));
}

std::pair<std::size_t, std::size_t> XzReader::blocks_and_segments() const {
  const std::lock_guard lock(mutex_);
  return {block_count_, segment_count_};
}

void XzReader::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = failure_ ? failure_ : Error::current();
    output_ready_.notify_all();
  }
}

void XzReader::start_segment(XzSegmentStart start, std::uint64_t end) {
  std::unique_lock lock(mutex_);
  if (!segments_.empty()) {
    segments_.back().has_ended = true;
  }
  input_found_.notify_all();
  walker_.cancel().wait(output_taken_, lock, [&] { return segments_.size() < most_waiting_segments; });
  segments_.push_back({.start = std::move(start), .end = end});
  output_taken_.notify_all();
  const auto worker = [this] { guarded([this] { work(); }); };
  if (++segment_count_ == 1) {
    workers_.start(worker);
  } else if (segment_count_ <= std::min(pool_.cores(), most_workers)) {
    workers_.try_start(worker);
  }
}

void XzReader::extend(std::uint64_t end) {
  const std::lock_guard lock(mutex_);
  segments_.back().end = end;
  input_found_.notify_all();
}

void XzReader::end_block(std::string check) {
  const std::lock_guard lock(mutex_);
  segments_.back().has_ended = true;
  segments_.back().block_check = std::move(check);
  ++block_count_;
  input_found_.notify_all();
}

// Null once there are no more.
XzReader::Segment* XzReader::claim_segment(std::optional<XzDecoder>& decoder, Budget::Share& decoder_memory) {
  std::unique_lock lock(mutex_);
  while (!is_walked_ || started_ < segments_.size()) {
    workers_.cancel().check();
    if (started_ < segments_.size() && try_admit(segments_[started_], decoder_memory)) {
      return &segments_[started_++];
    }
    // A place or memory may also come free in another archive, which does not notify us. Meanwhile this worker's
    // dictionary may be just what that one is waiting for.
    if (output_taken_.wait_for(lock, std::chrono::milliseconds(5)) == std::cv_status::timeout) {
      decoder.reset();
      decoder_memory.reset();
    }
  }
  return nullptr;
}

// The segment being read decodes on the share that its archive was given. One ahead of it needs a share of its own.
bool XzReader::try_admit(Segment& segment, Budget::Share& decoder_memory) {
  if (started_ == 0) {
    return true;
  }
  auto place = pool_.places_ahead.try_take(1);
  auto output = place ? pool_.memory.try_take(buffers_ahead * mebibyte) : nullptr;
  if (output && !decoder_memory) {
    decoder_memory = pool_.memory.try_take(XzDecoder::memory_for(segment.start));
  }
  if (!output || !decoder_memory) {
    return false;
  }
  segment.place_ahead = std::move(place);
  segment.memory_ahead = std::move(output);
  return true;
}

void XzReader::work() {
  const auto& cancel = workers_.cancel();
  Budget::Share decoder_memory;
  std::optional<XzDecoder> decoder;
  while (auto* segment = claim_segment(decoder, decoder_memory)) {
    if (!decoder) {
      decoder.emplace(source_, pool_.buffers.take(), cancel);
    }
    const auto reach = [&](std::uint64_t position) {
      std::unique_lock lock(mutex_);
      cancel.wait(input_found_, lock, [&] { return segment->end > position || segment->has_ended; });
      return segment->end;
    };
    auto counted = segment->start.begin;
    decoder->decode(segment->start, reach, [&](Buffer buffer, std::size_t size, std::uint64_t position) {
      consumed_ += position - std::exchange(counted, position);
      return emit(*segment, std::move(buffer), size);
    });
    const std::lock_guard lock(mutex_);
    segment->is_decoded = true;
    output_ready_.notify_all();
  }
}

Buffer XzReader::emit(Segment& segment, Buffer buffer, std::size_t size) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] {
    return segment.pieces_in_memory < (segment.place_ahead ? buffers_ahead : buffers_while_read);
  };
  // The reader is about to make room, unless it has yet to get here or to work through the scratch file.
  if (&segment == &segments_.front() && segment.pieces_in_memory == segment.pieces.size()) {
    workers_.cancel().wait(output_taken_, lock, has_room);
  }
  if (has_room()) {
    segment.pieces.push_back({std::move(buffer), 0, size});
    ++segment.pieces_in_memory;
    output_ready_.notify_all();
    return pool_.buffers.take();
  }
  const auto& scratch = scratch_ ? *scratch_ : scratch_.emplace(os::File::scratch(scratch_path_));
  const auto offset = std::exchange(scratch_size_, scratch_size_ + size);
  lock.unlock();
  scratch.write_at(offset, buffer.first(size));
  lock.lock();
  segment.pieces.push_back({{}, offset, size});
  output_ready_.notify_all();
  return buffer;
}

std::optional<XzReader::Piece> XzReader::take_piece() {
  std::unique_lock lock(mutex_);
  while (true) {
    cancel_.wait(output_ready_, lock, [&] {
      return failure_ ||
             (segments_.empty() ? is_walked_ : !segments_.front().pieces.empty() || segments_.front().is_decoded);
    });
    if (failure_) {
      throw Error(*failure_);
    }
    if (segments_.empty()) {
      return std::nullopt;
    }
    auto& segment = segments_.front();
    auto& check = check_ ? *check_ : check_.emplace(segment.start.check);
    output_taken_.notify_all();
    if (segment.pieces.size() <= buffers_while_read) {
      segment.place_ahead.reset();
      segment.memory_ahead.reset();
    }
    if (!segment.pieces.empty()) {
      auto piece = std::move(segment.pieces.front());
      segment.pieces.pop_front();
      segment.pieces_in_memory -= piece.buffer ? 1U : 0U;
      return piece;
    }
    if (segment.block_check) {
      check.expect(*segment.block_check);
      check_.reset();
    }
    segments_.pop_front();
    --started_;
  }
}

std::string_view XzReader::next() {
  pool_.buffers.give_back(std::exchange(current_, {}));
  auto piece = take_piece();
  if (!piece) {
    return {};
  }
  if (piece->buffer) {
    current_ = std::move(piece->buffer);
  } else {
    current_ = pool_.buffers.take();
    if (scratch_->read_at(piece->scratch_offset, current_.all().first(piece->size)) != piece->size) {
      throw Error(Fault::other, "the scratch file was cut short");
    }
    scratch_->discard(piece->scratch_offset, piece->size);
  }
  check_->add(current_.first(piece->size));
  return current_.first(piece->size);
}

}  // namespace cudaup
