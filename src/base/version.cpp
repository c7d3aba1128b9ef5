#include "base/version.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cudaup {
namespace {

constexpr std::uint32_t largest_number = std::numeric_limits<std::uint32_t>::max();

// Longer relations come first, so that ">=" is not read as ">".
std::string_view take_relation(std::string_view& text) {
  for (const std::string_view relation : {">=", "<=", "!=", "~=", ">", "<"}) {
    if (take_prefix(text, relation)) {
      return relation;
    }
  }
  take_prefix(text, "=");
  take_prefix(text, "=");
  return "";
}

// "12.4.*" is 12.4. So is "12.4a0", conda's way to put a bound before the pre-releases of 12.4, of which CUDA has none.
std::string_view without_wildcards(std::string_view word) {
  while (take_suffix(word, ".x") || take_suffix(word, ".*") || take_suffix(word, "*") || take_suffix(word, "a0")) {
  }
  take_prefix(word, "v");
  return word;
}

}  // namespace

std::optional<Version> Version::try_parse(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.size() > longest || text.ends_with('-') || text.ends_with('.') ||
      text.find_first_not_of("0123456789.-abcdefghijklmnopqrstuvwxyz") != std::string_view::npos) {
    return std::nullopt;
  }
  Version version;
  for (const auto& piece : split_exactly(text.substr(0, text.find('-')), '.')) {
    const auto number = parse_number(piece);
    if (!number || *number >= largest_number || version.size_ == version.numbers_.size()) {
      return std::nullopt;
    }
    version.numbers_.at(version.size_++) = static_cast<std::uint32_t>(*number);
  }
  version.text_ = text;
  return version;
}

Version Version::parse(std::string_view text) {
  if (auto version = try_parse(text)) {
    return *version;
  }
  throw Error(Fault::input, quote(text) + " is not a version", "write numbers with dots between them");
}

std::string_view Version::suffix() const {
  const auto dash = text_.find('-');
  return dash == std::string::npos ? "" : std::string_view(text_).substr(dash + 1);
}

std::string Version::series() const {
  return fmt::format("{}.{}", numbers_[0], numbers_[1]);
}

Version Version::newest() const {
  Version result = *this;
  std::fill(result.numbers_.begin() + static_cast<std::ptrdiff_t>(size_), result.numbers_.end(), largest_number);
  return result;
}

std::strong_ordering Version::compare_to_prefix(const Version& prefix) const {
  for (std::size_t i = 0; i < prefix.size_; ++i) {
    if (numbers_[i] != prefix.numbers_[i]) {
      return numbers_[i] <=> prefix.numbers_[i];
    }
  }
  return std::strong_ordering::equal;
}

// Holds everything where the text is no list of bounds.
VersionRange VersionRange::parse_bounds(std::string_view text, const WordReader& read_word) {
  VersionRange range;
  std::size_t plain_versions = 0;
  for (std::string_view rest = trim(text); !rest.empty();) {
    const auto relation = take_relation(rest);
    rest = trim(rest);
    const auto word = rest.substr(0, rest.find_first_of(", \t"));
    rest = trim(rest.substr(word.size()));
    take_prefix(rest, ",");
    rest = trim(rest);
    const auto version = read_word(without_wildcards(word));
    if (!version || !version->suffix().empty() || (relation == "~=" && version->size() < 2)) {
      return {};
    }
    if (relation == "~=") {
      range.bounds_.push_back({">=", *version});
      range.bounds_.push_back({"<=", Version::parse(version->text().substr(0, version->text().rfind('.')))});
    } else {
      range.bounds_.push_back({relation, *version});
    }
    plain_versions += relation.empty() ? 1U : 0U;
  }
  // "12,9" is a decimal comma or a list, and must not pass as a range that holds nothing.
  return plain_versions > 1 ? VersionRange() : range;
}

VersionRange VersionRange::parse(std::string_view text, const WordReader& read_word) {
  const std::string lowered = lower(trim(text));
  VersionRange range;
  if (lowered == "latest" || lowered == "*") {
    return range;
  }
  for (const auto& part : split_exactly(lowered, '|')) {
    auto alternative = parse_bounds(part, read_word);
    if (alternative.is_open()) {
      throw Error(Fault::input, quote(text) + " is not a version or a range",
                  "write it as 12, 12.9, 12.9.1, latest or '>=12.4,<13'");
    }
    if (range.is_open()) {
      range = std::move(alternative);
    } else {
      range.alternatives_.push_back(std::move(alternative));
    }
  }
  return range;
}

VersionRange VersionRange::of(const Version& version) {
  VersionRange range;
  range.bounds_.push_back({"", version});
  return range;
}

VersionRange VersionRange::within(const VersionRange& other) const {
  VersionRange range;
  range.bounds_ = bounds_;
  append(range.bounds_, other.bounds_);
  for (const auto& alternative : alternatives_) {
    range.alternatives_.push_back(alternative.within(other));
  }
  for (const auto& alternative : other.alternatives_) {
    range.alternatives_.push_back(within(alternative));
  }
  return range;
}

bool VersionRange::holds(const Version& version) const {
  if (std::ranges::any_of(alternatives_, [&](const VersionRange& other) { return other.holds(version); })) {
    return true;
  }
  return std::ranges::all_of(bounds_, [&](const Bound& bound) {
    const auto order = version.compare_to_prefix(bound.version);
    if (bound.relation.empty()) {
      return std::is_eq(order);
    }
    if (bound.relation[0] == '!') {
      return std::is_neq(order);
    }
    return std::is_eq(order) ? bound.relation.size() == 2 : std::is_lt(order) == (bound.relation[0] == '<');
  });
}

const Version* VersionRange::single() const {
  return bounds_.size() == 1 && bounds_[0].relation.empty() && alternatives_.empty() ? &bounds_[0].version : nullptr;
}

std::string VersionRange::text() const {
  const auto spell = [](const Bound& bound) { return std::string(bound.relation) + bound.version.text(); };
  auto text = bounds_.empty() ? "latest" : join(map_to(bounds_, spell), ",");
  for (const auto& alternative : alternatives_) {
    text += "|" + alternative.text();
  }
  return text;
}

std::string VersionRange::in_words() const {
  if (!alternatives_.empty()) {
    return text();
  }
  if (bounds_.size() == 1 && bounds_[0].relation == ">=") {
    return bounds_[0].version.text() + " or later";
  }
  if (bounds_.size() == 1 && bounds_[0].relation == "<=") {
    return bounds_[0].version.text() + " or earlier";
  }
  if (bounds_.size() == 2 && bounds_[0].relation == ">=" && bounds_[1].relation == "<=") {
    return bounds_[0].version.text() + " to " + bounds_[1].version.text();
  }
  return text();
}

}  // namespace cudaup
