#pragma once

#include <random>

#include "base/error.hpp"
#include "base/reporter.hpp"
#include "unit/catch.hpp"

namespace cudaup::test {

class Silence : public Reporter {
  void say(Level /*level*/, const std::string& /*text*/) override {}
  std::shared_ptr<Progress> track(const std::string& /*name*/, std::uint64_t /*size*/) override {
    return std::make_shared<Progress>();
  }
};

// Seeded, and the same with every standard library.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : engine_(seed) {}

  std::size_t below(std::size_t count) { return engine_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Items>
  auto pick(const Items& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937_64 engine_;
};

// What the work fails with, or zero.
template <class Work>
int exit_code_of(const Work& work) {
  try {
    work();
    return 0;
  } catch (const Error& error) {
    return static_cast<int>(error.fault);
  }
}

}  // namespace cudaup::test
