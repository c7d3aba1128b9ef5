#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaup {

using Strings = std::vector<std::string>;

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
// The trimmed, non-empty pieces between any of the separator characters.
Strings split(std::string_view text, std::string_view separators);
// Every piece, empty ones too, so that joining them gives the text back.
Strings split_exactly(std::string_view text, char separator);
std::string join(const Strings& pieces, std::string_view separator);
// Removes the affix if it is there, and says whether it was.
bool take_prefix(std::string_view& text, std::string_view prefix);
bool take_suffix(std::string_view& text, std::string_view suffix);
inline constexpr std::string_view digits = "0123456789";
bool starts_with_digit(std::string_view text);
// "libcudnn9" is "libcudnn" and "9". The number may have dots.
std::pair<std::string, std::string> split_off_number(std::string_view word);
// Whether any of the globs matches.
bool matches_any(std::string_view text, const Strings& globs);

std::optional<std::uint64_t> parse_number(std::string_view text);
std::uint64_t little_endian(std::string_view bytes);
// `*` stands for any run of characters, but before a slash only for one name; `**/` stands for several.
// `stars` gains what each stood for.
bool matches_glob(std::string_view text, std::string_view pattern, std::vector<std::string_view>* stars = nullptr);

// The candidate that `word` is most likely a slip for, if any is within `max_edits`.
std::optional<std::string> nearest(std::string_view word, const Strings& candidates, std::size_t max_edits);

std::string human_bytes(std::uint64_t bytes);
// With control characters spelled out, so that foreign text cannot drive a terminal or start a log line.
std::string printable(std::string_view text);
// For messages: quoted, printable, cut short, and without the credentials of any address in it.
std::string quote(std::string_view text);

// As one word for a POSIX shell: always in quotes, or only where it needs them.
std::string shell_quoted(std::string_view text);
std::string shell_word(std::string_view text);

// Empty where the key is absent.
std::string value_of(const std::map<std::string, std::string>& values, const std::string& key);

template <class Value>
void append(std::vector<Value>& values, const std::type_identity_t<std::vector<Value>>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class Value>
void add_once(std::vector<Value>& values, const std::type_identity_t<Value>& value) {
  if (!contains(values, value)) {
    values.push_back(value);
  }
}

// The first element that passes the test, or null.
template <class Range, class Test>
auto find_first(Range& range, const Test& test) -> decltype(&*std::begin(range)) {
  const auto found = std::find_if(std::begin(range), std::end(range), test);
  return found == std::end(range) ? nullptr : &*found;
}

template <class Range, class Convert>
auto map_to(const Range& range, const Convert& convert) {
  std::vector<std::decay_t<decltype(convert(*std::begin(range)))>> result;
  result.reserve(std::size(range));
  for (const auto& item : range) {
    result.push_back(convert(item));
  }
  return result;
}

}  // namespace cudaup
