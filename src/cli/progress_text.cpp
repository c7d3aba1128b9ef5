#include "cli/progress_text.hpp"

#include <fmt/format.h>

namespace cudaup {
namespace {

struct Sample {
  std::uint64_t size = 0;
  std::uint64_t downloaded = 0;
  std::uint64_t unpacked = 0;
};

Sample sample(const Progress& progress) {
  const std::uint64_t size = std::max<std::uint64_t>(progress.size, 1);
  if (progress.done) {
    return {size, size, size};
  }
  return {size, std::min<std::uint64_t>(progress.downloaded, size), std::min<std::uint64_t>(progress.unpacked, size)};
}

Sample total_of(const std::vector<const Progress*>& all) {
  Sample total;
  for (const auto* progress : all) {
    const auto one = sample(*progress);
    total = {total.size + one.size, total.downloaded + one.downloaded, total.unpacked + one.unpacked};
  }
  return total;
}

// By what has been unpacked, since that and not the download ends last.
std::string pace(const Sample& total, double seconds) {
  if (total.unpacked == 0) {
    return human_bytes(static_cast<std::uint64_t>(static_cast<double>(total.downloaded) / seconds)) + "/s";
  }
  const double rate = static_cast<double>(total.unpacked) / seconds;
  const auto left = static_cast<long>(static_cast<double>(total.size - total.unpacked) / rate + 0.999);
  return fmt::format("{}/s, {}:{:02} left", human_bytes(static_cast<std::uint64_t>(rate)), left / 60, left % 60);
}

// "#" is unpacked, and "-" downloaded.
std::string bar(const std::string& name, const Sample& state, const std::string& note, std::size_t columns) {
  constexpr std::size_t text_columns = 58;
  const auto width = std::clamp<std::size_t>(columns, text_columns + 8, text_columns + 40) - text_columns;
  std::string cells(width * state.unpacked / state.size, '#');
  cells.resize(std::max<std::size_t>(cells.size(), width * state.downloaded / state.size), '-');
  return fmt::format("{:<24.24} [{:<{}}] {:>7} {}", name, cells, width, human_bytes(state.size), note)
      .substr(0, columns - 1);
}

}  // namespace

Strings progress_bars(const std::vector<const Progress*>& all, double seconds, os::TerminalSize screen) {
  Strings lines;
  const bool all_fit = all.size() + 2 <= screen.rows;
  for (const auto* progress : all) {
    if (const auto state = sample(*progress); all_fit || (!progress->done && lines.size() + 2 < screen.rows)) {
      const auto* note = progress->done                  ? "done"
                         : state.downloaded == 0         ? "waiting"
                         : state.downloaded < state.size ? "downloading"
                                                         : "unpacking";
      lines.push_back(bar(progress->name, state, note, screen.columns));
    }
  }
  if (!all.empty()) {
    const auto total = total_of(all);
    lines.push_back(bar("total", total, pace(total, seconds), screen.columns));
  }
  return lines;
}

std::string progress_line(const std::vector<const Progress*>& all, double seconds) {
  const auto total = total_of(all);
  return fmt::format("{} of {} downloaded, {}% unpacked, {}", human_bytes(total.downloaded), human_bytes(total.size),
                     100 * total.unpacked / total.size, pace(total, seconds));
}

}  // namespace cudaup
