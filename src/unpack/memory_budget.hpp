#pragma once

#include <memory>
#include <set>

#include "base/cancel.hpp"
#include "base/text.hpp"

namespace cudaup {

// What decoding may take in all: with the rest of the program, under 700 MB, or a quarter of the process's limit.
std::uint64_t memory_for_decoding();
// As many of `wanted` threads as that allows, and at least one.
std::size_t threads_within_budget(std::size_t wanted, std::uint64_t bytes_each);

// Shares an amount, such as bytes of memory, between threads.
class Budget {
 public:
  // Gives its share back when it is destroyed.
  using Share = std::shared_ptr<void>;

  explicit Budget(std::uint64_t total) : total_(total) {}

  // Null where that much is not free. A sole user may exceed the total, so that work always goes on.
  Share try_take(std::uint64_t amount);
  // Waits. Those with a lower rank go first.
  Share take(std::uint64_t amount, std::size_t rank, const Cancel& cancel);

 private:
  [[nodiscard]] bool has(std::uint64_t amount) const { return taken_ == 0 || taken_ + amount <= total_; }
  Share hand_out(std::uint64_t amount);

  std::uint64_t total_;
  std::uint64_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::multiset<std::size_t> waiting_;
};

}  // namespace cudaup
