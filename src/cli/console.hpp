#pragma once

#include <chrono>
#include <condition_variable>
#include <thread>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/reporter.hpp"
#include "base/text.hpp"

namespace cudaup {

// Data goes to stdout; messages and progress go to stderr.
class Console : public Reporter {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  void set_threshold(Level threshold) { threshold_ = threshold; }

  void say(Level level, const std::string& text) override;
  std::shared_ptr<Progress> track(const std::string& name, std::uint64_t size) override;
  void show(const Error& error);

  // These throw where stdout cannot be written.
  void print(std::string_view data);
  void print_json(const Json& json) { print(pretty(json)); }

 private:
  void watch();
  void draw();
  void erase_bars();

  Level threshold_ = Level::info;
  std::mutex mutex_;
  std::condition_variable closing_;
  bool is_closing_ = false;
  std::vector<std::shared_ptr<Progress>> tracked_;
  std::chrono::steady_clock::time_point started_;
  double last_logged_ = 0;
  Strings warnings_;  // each is said once
  std::size_t lines_drawn_ = 0;
  std::thread watcher_;
};

// Columns padded to their widest cell, with no spaces at the ends of lines.
std::string table(const std::vector<Strings>& rows, const std::string& indent = {});
Json error_json(const Error& error);

}  // namespace cudaup
