#include "base/text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

#include "base/url.hpp"

namespace cudaup {
namespace {

// Two letters that have changed places count as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> edits(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        edits[i][j] = i + j;
        continue;
      }
      edits[i][j] =
          std::min({edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), edits[i - 1][j] + 1, edits[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        edits[i][j] = std::min(edits[i][j], edits[i - 2][j - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return result;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  if (from.empty()) {
    return text;
  }
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  while (!text.empty()) {
    const auto end = std::min(text.find_first_of(separators), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) {
      pieces.emplace_back(piece);
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

Strings split_exactly(std::string_view text, char separator) {
  Strings pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

std::string join(const Strings& pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool present = text.starts_with(prefix);
  text.remove_prefix(present ? prefix.size() : 0);
  return present;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  const bool present = text.ends_with(suffix);
  text.remove_suffix(present ? suffix.size() : 0);
  return present;
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc{} || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return number;
}

std::uint64_t little_endian(std::string_view bytes) {
  return std::accumulate(bytes.rbegin(), bytes.rend(), std::uint64_t{0},
                         [](std::uint64_t high, char byte) { return (high << 8U) | static_cast<unsigned char>(byte); });
}

bool matches_glob(std::string_view text, std::string_view pattern, std::vector<std::string_view>* stars) {
  const auto take_literal = [&] {
    const auto literal = pattern.substr(0, pattern.find('*'));
    pattern.remove_prefix(literal.size());
    return literal;
  };
  if (!take_prefix(text, take_literal())) {
    return false;
  }
  while (take_prefix(pattern, "*")) {
    const bool is_doubled = take_prefix(pattern, "*");
    const auto literal = take_literal();
    const auto at = pattern.empty() ? text.rfind(literal) : text.find(literal);
    const auto run = text.substr(0, at);
    if (at == std::string_view::npos || (!is_doubled && literal.starts_with('/') && contains(run, '/'))) {
      return false;
    }
    if (stars != nullptr) {
      stars->push_back(run);
    }
    text.remove_prefix(at + literal.size());
  }
  return text.empty();
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates, std::size_t max_edits) {
  constexpr std::size_t longest_word = 64;
  std::optional<std::string> best;
  std::size_t fewest = max_edits + 1;
  for (const auto& candidate : candidates) {
    if (const auto edits = edit_distance(word.substr(0, longest_word), candidate); edits < fewest) {
      fewest = edits;
      best = candidate;
    }
  }
  return best;
}

std::string human_bytes(std::uint64_t bytes) {
  if (bytes < 1000) {
    return fmt::format("{} B", bytes);
  }
  double value = static_cast<double>(bytes) / 1000;
  for (const char* unit : {"kB", "MB", "GB"}) {
    if (value < 999.5) {
      return fmt::format("{:.{}f} {}", value, value < 9.95 ? 1 : 0, unit);
    }
    value /= 1000;
  }
  return fmt::format("{:.1f} TB", value);
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f) {
      result += fmt::format("\\x{:02x}", static_cast<int>(letter));
    } else {
      result += letter;
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  const auto safe = without_credentials(std::string(text));
  return "'" + printable(std::string_view(safe).substr(0, longest)) + (safe.size() > longest ? "...'" : "'");
}

std::string shell_quoted(std::string_view text) {
  return "'" + replace_all(std::string(text), "'", "'\\''") + "'";
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(std::string_view("_.,+@/:=-"), c);
  };
  return !text.empty() && std::ranges::all_of(text, is_plain) ? std::string(text) : shell_quoted(text);
}

std::string value_of(const std::map<std::string, std::string>& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? "" : found->second;
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && contains(digits, text.front());
}

std::pair<std::string, std::string> split_off_number(std::string_view word) {
  const auto start = std::min(word.find_first_of(digits, word.find_last_not_of("0123456789.") + 1), word.size());
  return {std::string(word.substr(0, start)), std::string(word.substr(start))};
}

bool matches_any(std::string_view text, const Strings& globs) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return matches_glob(text, glob); });
}

}  // namespace cudaup
