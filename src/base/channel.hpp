#pragma once

#include <deque>
#include <optional>

#include "base/cancel.hpp"

namespace cudaup {

// A bounded queue between threads.
template <class Item>
class Channel {
 public:
  explicit Channel(std::size_t capacity) : capacity_(capacity) {}

  void push(Item item, const Cancel& cancel) {
    std::unique_lock lock(mutex_);
    cancel.wait(has_room_, lock, [&] { return items_.size() < capacity_; });
    items_.push_back(std::move(item));
    has_item_.notify_one();
  }

  // Empty once the channel is closed and drained.
  std::optional<Item> pop(const Cancel& cancel) {
    std::unique_lock lock(mutex_);
    cancel.wait(has_item_, lock, [&] { return !items_.empty() || is_closed_; });
    if (items_.empty()) {
      return std::nullopt;
    }
    std::optional<Item> item = std::move(items_.front());
    items_.pop_front();
    has_room_.notify_one();
    return item;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    has_item_.notify_all();
  }

 private:
  std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_item_;
  std::deque<Item> items_;
  bool is_closed_ = false;
};

}  // namespace cudaup
