#include "fetch/spool.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"

namespace cudaup {
namespace {

constexpr std::uint64_t header_size = 4096;
constexpr std::size_t mark_digits = 20;

std::uint64_t read_mark(const os::File& file) {
  std::array<char, mark_digits> number{};
  const auto count = file.read_at(0, number);
  const auto mark = parse_number({number.data(), count}).value_or(0);
  return file.size() > header_size && mark <= file.size() - header_size ? mark : 0;
}

}  // namespace

Spool::Spool(const Path& path, Progress& progress)
    : file_(os::File::open_or_create(path)),
      progress_(progress),
      arrived_(read_mark(file_)),
      may_bypass_(arrived_ == 0) {
  progress_.downloaded = arrived_;
}

std::uint64_t Spool::resumable(const Path& path) {
  const auto file = os::File::open_if_present(path);
  return file ? read_mark(*file) : 0;
}

void Spool::expect_reads_in_order() {
  const std::lock_guard lock(mutex_);
  is_read_in_order_ = true;
}

bool Spool::try_bypass(std::uint64_t offset, std::string_view bytes, const Cancel& cancel) {
  constexpr double fast_link = 300e6;  // bytes a second
  std::unique_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  began_ = offset == 0 ? now : began_;
  may_bypass_ = may_bypass_ && offset == arrived_;
  const bool is_fast = static_cast<double>(offset) > fast_link * std::chrono::duration<double>(now - began_).count();
  if (may_bypass_ && !bypass_ && is_read_in_order_ && is_fast && offset >= Bypass::capacity) {
    bypass_.emplace(offset);
  }
  if (!bypass_) {
    return false;
  }
  // Once it has had to wait, it waits for half of the ring, so that the two threads seldom wake each other.
  const auto is_ahead_by = [&](std::uint64_t room) {
    return may_bypass_ && offset + bytes.size() > std::max(last_read_, bypass_->begin()) + room;
  };
  if (is_ahead_by(Bypass::capacity)) {
    cancel.wait(has_room_, lock, [&] { return !is_ahead_by(Bypass::capacity / 2); });
  }
  if (!may_bypass_) {
    return false;
  }
  lock.unlock();
  bypass_->write(offset, bytes);
  lock.lock();
  bypass_end_ = offset + bytes.size();
  note_arrival(offset, bytes.size());
  starved_ = false;  // More connections would not help.
  return true;
}

void Spool::write(std::uint64_t offset, std::string_view bytes, const Cancel& cancel) {
  progress_.downloaded += bytes.size();
  if (try_bypass(offset, bytes, cancel)) {
    return;
  }
  file_.write_at(header_size + offset, bytes);
  const std::lock_guard lock(mutex_);
  note_arrival(offset, bytes.size());
}

void Spool::note_arrival(std::uint64_t offset, std::uint64_t size) {
  const auto before = ahead_.extract(offset);
  ahead_[offset + size] = before ? before.mapped() : offset;
  const auto known = arrived_;
  while (!ahead_.empty() && ahead_.begin()->second == arrived_) {
    arrived_ = ahead_.begin()->first;
    ahead_.erase(ahead_.begin());
  }
  if (arrived_ > known && !bypass_) {
    file_.write_at(0, fmt::format("{:0{}}", arrived_, mark_digits));
  }
  changed_.notify_all();
}

void Spool::close(std::optional<Error> failure) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  failure_ = std::move(failure);
  changed_.notify_all();
}

std::uint64_t Spool::arrived() const {
  const std::lock_guard lock(mutex_);
  return arrived_;
}

std::size_t Spool::read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& cancel) {
  std::unique_lock lock(mutex_);
  last_read_ = offset;
  if (bypass_ && arrived_ < offset + Bypass::capacity / 4) {
    has_room_.notify_one();
  }
  if (arrived_ <= offset) {
    starved_ = true;
    cancel.wait(changed_, lock, [&] { return arrived_ > offset || closed_; });
  }
  if (failure_) {
    throw Error(*failure_);
  }
  const bool is_in_ring = bypass_ && offset >= bypass_->begin() && offset < bypass_end_;
  if (is_in_ring && bypass_end_ - offset > Bypass::capacity) {
    throw refused_content("its members are out of order");
  }
  const auto end_on_disk = bypass_ && offset < bypass_->begin() ? bypass_->begin() : arrived_;
  const auto end = is_in_ring ? bypass_end_ : end_on_disk;
  buffer = buffer.first(std::min<std::uint64_t>(end - std::min(end, offset), buffer.size()));
  lock.unlock();
  return is_in_ring ? bypass_->read(offset, buffer) : file_.read_at(header_size + offset, buffer);
}

std::uint64_t Spool::complete(const Cancel& cancel) {
  std::unique_lock lock(mutex_);
  may_bypass_ = false;
  has_room_.notify_one();
  if (!closed_) {
    starved_ = true;
    cancel.wait(changed_, lock, [&] { return closed_; });
  }
  if (failure_) {
    throw Error(*failure_);
  }
  return arrived_;
}

}  // namespace cudaup
