#pragma once

#include <chrono>
#include <limits>
#include <set>
#include <string>

#include "base/cancel.hpp"

namespace cudaup {

// How many requests one server gets at a time. There is no limit until it refuses one while it serves others, as nginx
// does under limit_conn. Requests then wait their turn, and now and then one more is tried.
class ConnectionLimit {
 public:
  // One request in progress.
  class Turn {
   public:
    Turn(ConnectionLimit& limit, const Cancel& cancel);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

    // The server refused this request. True where that may be for the others' sake, and the limit has been lowered.
    [[nodiscard]] bool lower_limit_if_concurrent() const;

   private:
    ConnectionLimit& limit_;
    bool had_company_;
  };

  // For this process.
  static ConnectionLimit& of(const std::string& server);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t active_ = 0;
  std::size_t most_ = std::numeric_limits<std::size_t>::max();
  std::chrono::steady_clock::time_point last_change_;
  std::uint64_t next_ticket_ = 0;
  std::set<std::uint64_t> waiting_;
};

}  // namespace cudaup
