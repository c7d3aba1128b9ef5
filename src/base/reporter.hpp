#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace cudaup {

// How far one archive has come. Workers write it and the display reads it.
struct Progress {
  std::string name;
  std::atomic<std::uint64_t> size = 0;
  std::atomic<std::uint64_t> downloaded = 0;
  std::atomic<std::uint64_t> unpacked = 0;  // in bytes of the archive
  std::atomic<bool> done = false;
};

// How stages speak without printing. Any thread may call it.
class Reporter {
 public:
  enum class Level : std::uint8_t { debug, info, warning, error };

  virtual ~Reporter() = default;
  virtual void say(Level level, const std::string& text) = 0;
  // The work is shown for as long as the result is held.
  virtual std::shared_ptr<Progress> track(const std::string& name, std::uint64_t size) = 0;

  void debug(const std::string& text) { say(Level::debug, text); }
  void info(const std::string& text) { say(Level::info, text); }
  void warn(const std::string& text) { say(Level::warning, text); }
};

}  // namespace cudaup
