#include "unpack/xz_reader.hpp"

#include "base/text.hpp"

namespace cudaup {
namespace {

constexpr std::size_t buffers_while_read = 6;
constexpr std::size_t buffers_ahead = 24;  // One of NVIDIA's blocks.
constexpr std::size_t most_workers = 16;
constexpr std::size_t most_waiting_segments = 1024;

}  // namespace

XzReader::XzReader(Source& source, const XzLimits& limits, DecodePool& pool, Path scratch, const Cancel& cancel)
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
  for (const auto& segment : segments_) {
    if (segment.holds_place) {
      pool_.leave_place();
    }
  }
  pool_.give_back(std::move(current_));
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

bool XzReader::has_guessed() const {
  const std::lock_guard lock(mutex_);
  return has_guessed_;
}

void XzReader::expect(std::uint64_t position, std::uint64_t size, std::uint64_t checksum) {
  const std::lock_guard lock(mutex_);
  guesses_.push_back({position, size, checksum, {}});
  has_guessed_ = true;
}

// A guess's stretch ends a segment, and so a piece.
void XzReader::prove_guesses(std::string_view bytes) {
  const auto begin = std::exchange(position_, position_ + bytes.size());
  const std::lock_guard lock(mutex_);
  if (guesses_.empty() || position_ <= guesses_.front().position) {
    return;
  }
  auto& guess = guesses_.front();
  guess.actual.add(bytes.substr(std::max(guess.position, begin) - begin));
  if (position_ >= guess.position + guess.size) {
    if (guess.actual.finish() != guess.checksum) {
      throw bad_xz("a guess at the dictionary was wrong");
    }
    guesses_.pop_front();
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
  if (++segment_count_ <= std::min(pool_.cores(), most_workers)) {
    workers_.start([this] { guarded([this] { work(); }); });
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
XzReader::Segment* XzReader::claim_segment() {
  std::unique_lock lock(mutex_);
  while (!is_walked_ || started_ < segments_.size()) {
    workers_.cancel().check();
    if (started_ < segments_.size() && (started_ == 0 || pool_.try_go_ahead())) {
      segments_[started_].holds_place = started_ > 0;
      return &segments_[started_++];
    }
    // A place may also come free in another archive, which does not notify us.
    output_taken_.wait_for(lock, std::chrono::milliseconds(5));
  }
  return nullptr;
}

void XzReader::work() {
  const auto& cancel = workers_.cancel();
  XzDecoder decoder(source_, pool_.take_buffer(), cancel);
  while (auto* segment = claim_segment()) {
    const auto reach = [&](std::uint64_t position) {
      std::unique_lock lock(mutex_);
      cancel.wait(input_found_, lock, [&] { return segment->end > position || segment->has_ended; });
      return segment->end;
    };
    auto counted = segment->start.begin;
    decoder.decode(segment->start, reach, [&](Buffer buffer, std::size_t size, std::uint64_t position) {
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
    return segment.pieces_in_memory < (segment.holds_place ? buffers_ahead : buffers_while_read);
  };
  // The reader is about to make room, unless it has yet to get here or to work through the scratch file.
  if (&segment == &segments_.front() && segment.pieces_in_memory == segment.pieces.size()) {
    workers_.cancel().wait(output_taken_, lock, has_room);
  }
  if (has_room()) {
    segment.pieces.push_back({std::move(buffer), 0, size});
    ++segment.pieces_in_memory;
    output_ready_.notify_all();
    return pool_.take_buffer();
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
    if (segment.holds_place && segment.pieces.size() <= buffers_while_read) {
      segment.holds_place = false;
      pool_.leave_place();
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
  pool_.give_back(std::exchange(current_, {}));
  auto piece = take_piece();
  if (!piece) {
    return {};
  }
  if (piece->buffer) {
    current_ = std::move(piece->buffer);
  } else {
    current_ = pool_.take_buffer();
    if (scratch_->read_at(piece->scratch_offset, current_.all().first(piece->size)) != piece->size) {
      throw Error(Fault::other, "the scratch file was cut short");
    }
    scratch_->discard(piece->scratch_offset, piece->size);
  }
  prove_guesses(current_.first(piece->size));
  check_->add(current_.first(piece->size));
  return current_.first(piece->size);
}

}  // namespace cudaup
