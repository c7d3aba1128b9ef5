#include "base/parallel.hpp"

namespace cudaup {

void ThreadGroup::stop() {
  cancel_.request();
  join();
}

bool ThreadGroup::try_start(std::function<void()> work) {
  try {
    threads_.emplace_back([this, task = std::move(work)] { run(task); });
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void ThreadGroup::start(std::function<void()> work) {
  if (!try_start(std::move(work))) {
    throw Error(Fault::other, "the system refuses another thread", "raise the limit on processes or on memory")
        .with(Detail::out_of_resources);
  }
}

void ThreadGroup::start_up_to(std::size_t count, const std::function<void()>& work) {
  start(work);
  for (std::size_t started = 1; started < count && try_start(work);) {
    ++started;
  }
}

void ThreadGroup::start_or_run(const std::function<void()>& work) {
  if (!try_start(work)) {
    run(work);
  }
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
  for (std::size_t started = 1; started < std::min(count, threads) && group.try_start(drain);) {
    ++started;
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
