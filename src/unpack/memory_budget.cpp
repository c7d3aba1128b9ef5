#include "unpack/memory_budget.hpp"

#include "os/machine.hpp"

namespace cudaup {

std::uint64_t memory_for_decoding() {
  constexpr std::uint64_t most = 600'000'000;
  constexpr std::uint64_t for_the_rest = 24 * mebibyte;
  static const auto whole = std::min(most, os::memory_limit().value_or(4 * most) / 4);
  return whole - std::min(whole, for_the_rest);
}

std::size_t threads_within_budget(std::size_t wanted, std::uint64_t bytes_each) {
  return std::max<std::size_t>(std::min<std::uint64_t>(wanted, memory_for_decoding() / bytes_each), 1);
}

Budget::Share Budget::try_take(std::uint64_t amount) {
  const std::lock_guard lock(mutex_);
  return waiting_.empty() && has(amount) ? hand_out(amount) : nullptr;
}

Budget::Share Budget::take(std::uint64_t amount, std::size_t rank, const Cancel& cancel) {
  std::unique_lock lock(mutex_);
  const auto place = waiting_.insert(rank);
  try {
    cancel.wait(changed_, lock, [&] { return waiting_.begin() == place && has(amount); });
  } catch (...) {
    waiting_.erase(place);
    throw;
  }
  waiting_.erase(place);
  changed_.notify_all();
  return hand_out(amount);
}

Budget::Share Budget::hand_out(std::uint64_t amount) {
  taken_ += amount;
  return {this, [this, amount](void*) {
            const std::lock_guard lock(mutex_);
            taken_ -= amount;
            changed_.notify_all();
          }};
}

}  // namespace cudaup
