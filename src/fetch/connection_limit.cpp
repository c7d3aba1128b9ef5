#include "fetch/connection_limit.hpp"

#include <map>

namespace cudaup {

ConnectionLimit& ConnectionLimit::of(const std::string& server) {
  static std::mutex mutex;
  static std::map<std::string, ConnectionLimit> limits;
  const std::lock_guard lock(mutex);
  return limits[server];
}

ConnectionLimit::Turn::Turn(ConnectionLimit& limit, const Cancel& cancel) : limit_(limit) {
  using namespace std::chrono_literals;
  std::unique_lock lock(limit.mutex_);
  const auto ticket = limit.next_ticket_++;
  limit.waiting_.insert(ticket);
  const auto is_its_turn = [&] {
    const auto now = std::chrono::steady_clock::now();
    if (limit.active_ == limit.most_ && now > limit.last_change_ + 5s) {
      ++limit.most_;
      limit.last_change_ = now;
    }
    return *limit.waiting_.begin() == ticket && limit.active_ < limit.most_;
  };
  try {
    cancel.wait(limit.changed_, lock, is_its_turn);
  } catch (...) {
    limit.waiting_.erase(ticket);
    throw;
  }
  limit.waiting_.erase(ticket);
  had_company_ = limit.active_++ > 0;
  limit.changed_.notify_all();
}

ConnectionLimit::Turn::~Turn() {
  const std::lock_guard lock(limit_.mutex_);
  --limit_.active_;
  limit_.changed_.notify_all();
}

bool ConnectionLimit::Turn::lower_limit_if_concurrent() const {
  const std::lock_guard lock(limit_.mutex_);
  if (!had_company_ && limit_.active_ == 1) {
    return false;
  }
  limit_.most_ = std::max<std::size_t>(std::min(limit_.most_, limit_.active_) - 1, 1);
  limit_.last_change_ = std::chrono::steady_clock::now();
  return true;
}

}  // namespace cudaup
