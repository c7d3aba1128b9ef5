#include "base/cancel.hpp"

#include <thread>

#include "base/error.hpp"

namespace cudaup {

Cancel& Cancel::root() {
  static Cancel token(nullptr);
  return token;
}

void Cancel::check() const {
  if (requested()) {
    throw Error(Fault::interrupted, "interrupted", "run the same command again to carry on from here");
  }
}

void Cancel::sleep(std::chrono::milliseconds duration) const {
  for (; duration.count() > 0; duration -= patience) {
    check();
    std::this_thread::sleep_for(std::min(duration, patience));
  }
}

}  // namespace cudaup
