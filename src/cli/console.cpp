#include "cli/console.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "cli/progress_text.hpp"
#include "os/process.hpp"
#include "os/terminal.hpp"

namespace cudaup {
namespace {

void write_message(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::string label(const char* word, int colour) {
  const bool has_colour = os::terminal_size() && !os::variable("NO_COLOR");
  return has_colour ? fmt::format("\x1b[1;{}m{}:\x1b[0m ", colour, word) : fmt::format("{}: ", word);
}

// GitHub's runner also obeys its old command syntax in the middle of a line.
std::string line_of(const std::string& text) {
  return replace_all(printable(text), "##[", "## [") + "\n";
}

}  // namespace

Console::~Console() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
    erase_bars();
  }
  closing_.notify_all();
  if (watcher_.joinable()) {
    watcher_.join();
  }
}

void Console::say(Level level, const std::string& text) {
  if (level >= threshold_) {
    const std::lock_guard lock(mutex_);
    if (level == Level::warning && contains(warnings_, text)) {
      return;
    }
    if (level == Level::warning) {
      warnings_.push_back(text);
    }
    erase_bars();
    write_message((level == Level::warning ? label("warning", 33) : "") + line_of(text));
  }
}

void Console::show(const Error& error) {
  auto text = label("error", 31) + line_of(error.message);
  for (const auto& cause : error.causes) {
    text += "  cause: " + line_of(cause);
  }
  const std::lock_guard lock(mutex_);
  erase_bars();
  write_message(error.hint.empty() ? text : text + label("hint", 36) + line_of(error.hint));
}

void Console::print(std::string_view data) {
  const std::lock_guard lock(mutex_);
  erase_bars();
  if (std::fwrite(data.data(), 1, data.size(), stdout) != data.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write the output", std::error_code(errno, std::generic_category()));
  }
}

std::shared_ptr<Progress> Console::track(const std::string& name, std::uint64_t size) {
  auto progress = std::make_shared<Progress>();
  progress->name = name;
  progress->size = size;
  if (threshold_ <= Level::info) {
    const std::lock_guard lock(mutex_);
    if (tracked_.empty()) {
      started_ = std::chrono::steady_clock::now();
      last_logged_ = 0;
    }
    tracked_.push_back(progress);
    try {
      if (!watcher_.joinable()) {
        watcher_ = std::thread([this] { watch(); });
      }
    } catch (const std::system_error&) {
      // Where threads are scarce, the work goes on unwatched.
    }
  }
  return progress;
}

void Console::watch() {
  std::unique_lock lock(mutex_);
  while (!closing_.wait_for(lock, std::chrono::milliseconds(100), [&] { return is_closing_; })) {
    if (std::ranges::none_of(tracked_, [](const auto& one) { return one.use_count() > 1; })) {
      tracked_.clear();
    }
    draw();
  }
}

void Console::draw() {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  const auto all = map_to(tracked_, [](const auto& one) -> const Progress* { return one.get(); });
  if (const auto size = os::terminal_size()) {
    const auto lines = progress_bars(all, seconds, *size);
    // One write, over the old lines, so that nothing flickers.
    auto text = lines_drawn_ > 0 ? fmt::format("\x1b[{}A", lines_drawn_) : "";
    for (const auto& line : lines) {
      text += line + "\x1b[K\n";
    }
    write_message(text.empty() ? text : text + "\x1b[J");
    lines_drawn_ = lines.size();
    return;
  }
  constexpr double log_interval = 10;
  if (!all.empty() && seconds >= last_logged_ + log_interval) {
    last_logged_ = seconds;
    write_message(progress_line(all, seconds) + "\n");
  }
}

void Console::erase_bars() {
  if (lines_drawn_ > 0) {
    write_message(fmt::format("\x1b[{}A\x1b[J", std::exchange(lines_drawn_, 0)));
  }
}

std::string table(const std::vector<Strings>& rows, const std::string& indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], row[i].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(widths[i] == 0 ? 0 : widths[i] + 2 - row[i].size(), ' ');
    }
    text += line_of(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return text;
}

Json error_json(const Error& error) {
  return {{"code", static_cast<int>(error.fault)},
          {"message", error.message},
          {"causes", error.causes},
          {"hint", error.hint}};
}

}  // namespace cudaup
