#include "base/parallel.hpp"

namespace cudaup {

void ThreadGroup::stop() {
  cancel_.request();
  join();
}

void ThreadGroup::start(std::function<void()> work) {
  threads_.emplace_back([this, task = std::move(work)] { run(task); });
}

void ThreadGroup::run(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!failure_) {
      failure_ = Error::current();
    }
    cancel_.request();
  }
}

void ThreadGroup::finish() {
  join();
  if (failure_) {
    throw Error(*failure_);
  }
}

void ThreadGroup::join() {
  for (auto& thread : threads_) {
    thread.join();
  }
  threads_.clear();
}

void parallel_for(std::size_t count, std::size_t threads, const Cancel& cancel,
                  const std::function<void(std::size_t, const Cancel&)>& work) {
  std::atomic<std::size_t> next = 0;
  ThreadGroup group(cancel);
  const auto drain = [&] {
    for (auto index = next++; index < count; index = next++) {
      group.cancel().check();
      work(index, group.cancel());
    }
  };
  for (std::size_t i = 1; i < std::min(count, threads); ++i) {
    group.start(drain);
  }
  group.run(drain);
  group.finish();
}

void parallel_runs(std::size_t count, std::size_t threads, const Cancel& cancel,
                   const std::function<void(std::size_t)>& work) {
  const auto length = std::clamp<std::size_t>(count / (16 * threads), 16, 256);
  parallel_for((count + length - 1) / length, threads, cancel, [&](std::size_t run, const Cancel& stop) {
    for (auto i = run * length; i < std::min(count, (run + 1) * length); ++i) {
      stop.check();
      work(i);
    }
  });
}

}  // namespace cudaup
