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
    : file_(os::File::open_or_create(path)), progress_(progress), arrived_(read_mark(file_)) {
  progress_.downloaded = arrived_;
}

std::uint64_t Spool::resumable(const Path& path) {
  const auto file = os::File::open_if_present(path);
  return file ? read_mark(*file) : 0;
}

void Spool::write(std::uint64_t offset, std::string_view bytes) {
  progress_.downloaded += bytes.size();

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
  if (arrived_ > known) {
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
  if (arrived_ <= offset) {
    starved_ = true;
    cancel.wait(changed_, lock, [&] { return arrived_ > offset || closed_; });
  }
  if (failure_) {
    throw Error(*failure_);
  }
  buffer = buffer.first(std::min<std::uint64_t>(arrived_ - std::min(arrived_, offset), buffer.size()));
  lock.unlock();
  return file_.read_at(header_size + offset, buffer);
}

std::uint64_t Spool::complete(const Cancel& cancel) {
  std::unique_lock lock(mutex_);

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
