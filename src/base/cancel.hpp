#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

namespace cudaup {

// Asks work to stop. A token is also stopped when its parent is; the root stands for Ctrl-C.
class Cancel {
 public:
  // How long a wait may go without looking. A signal handler cannot notify a condition variable.
  static constexpr std::chrono::milliseconds patience{50};

  static Cancel& root();
  explicit Cancel(const Cancel* parent) : parent_(parent) {}

  void request() noexcept { requested_ = true; }
  [[nodiscard]] bool requested() const { return requested_ || (parent_ != nullptr && parent_->requested()); }
  // These throw Fault::interrupted once a stop is requested.
  void check() const;
  void sleep(std::chrono::milliseconds duration) const;

  template <class Ready>
  void wait(std::condition_variable& changed, std::unique_lock<std::mutex>& lock, const Ready& ready) const {
    do {
      check();
    } while (!changed.wait_for(lock, patience, ready));
  }

 private:
  const Cancel* parent_;
  std::atomic<bool> requested_ = false;
};

}  // namespace cudaup
