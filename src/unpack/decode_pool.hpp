#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "unpack/buffer.hpp"

namespace cudaup {

// What the archives of one install share, so that memory depends on the cores and not on the archives.
class DecodePool {
 public:
  explicit DecodePool(std::size_t cores, std::size_t buffer_size = std::size_t{1} << 20U)
      : cores_(cores), buffer_size_(buffer_size), places_ahead_(cores > 1 ? static_cast<int>(cores) : 0) {}

  [[nodiscard]] std::size_t cores() const { return cores_; }

  // Leave to decode a segment before its turn.
  bool try_go_ahead() {
    int places = places_ahead_;
    while (places > 0 && !places_ahead_.compare_exchange_weak(places, places - 1)) {
    }
    return places > 0;
  }
  void leave_place() { ++places_ahead_; }

  // Buffers are used again, as fresh memory costs a page fault for every 4 KiB.
  Buffer take_buffer() {
    const std::lock_guard lock(mutex_);
    if (spare_.empty()) {
      return Buffer(buffer_size_);
    }
    Buffer buffer = std::move(spare_.back());
    spare_.pop_back();
    return buffer;
  }
  void give_back(Buffer buffer) {
    const std::lock_guard lock(mutex_);
    if (buffer) {
      spare_.push_back(std::move(buffer));
    }
  }

 private:
  std::size_t cores_;
  std::size_t buffer_size_;
  std::atomic<int> places_ahead_;
  std::mutex mutex_;
  std::vector<Buffer> spare_;
};

}  // namespace cudaup
