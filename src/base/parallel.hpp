#pragma once

#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "base/cancel.hpp"
#include "base/error.hpp"

namespace cudaup {

// Threads that stand or fall together: the first failure stops the others, and none outlives the group.
class ThreadGroup {
 public:
  explicit ThreadGroup(const Cancel& parent) : cancel_(&parent) {}
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;
  ~ThreadGroup() { stop(); }

  [[nodiscard]] const Cancel& cancel() const { return cancel_; }
  // Only the group's owner may call these.
  void start(std::function<void()> work);
  // False where the system refuses another thread, as under a limit on processes or memory.
  bool try_start(std::function<void()> work);
  // At least one.
  void start_up_to(std::size_t count, const std::function<void()>& work);
  // Where no thread can be started, the work is done here and now.
  void start_or_run(const std::function<void()>& work);
  // Runs `work` on this thread, as a member of the group.
  void run(const std::function<void()>& work);
  // Waits for all, then throws the first failure.
  void finish();
  // Asks all to stop, and waits for them.
  void stop();

 private:
  void join();

  Cancel cancel_;
  std::mutex mutex_;
  std::optional<Error> failure_;
  std::vector<std::thread> threads_;
};

// Calls `work` for 0 to count - 1, starting them in that order, on up to `threads` threads.
void parallel_for(std::size_t count, std::size_t threads, const Cancel& cancel,
                  const std::function<void(std::size_t, const Cancel&)>& work);

// The same for short steps, of which each thread takes a run. Neighbouring files share a folder, and so its lock.
void parallel_runs(std::size_t count, std::size_t threads, const Cancel& cancel,
                   const std::function<void(std::size_t)>& work);

}  // namespace cudaup
