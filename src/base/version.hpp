#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudaup {

// Dotted numbers with an optional "-suffix". Ordered by number, with missing ones as zero; the spelling is kept,
// since "24.03" is part of a file name.
class Version {
 public:
  Version() = default;
  static std::optional<Version> try_parse(std::string_view text);
  static Version parse(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint32_t operator[](std::size_t index) const { return numbers_.at(index); }
  [[nodiscard]] std::string_view suffix() const;
  // The first two numbers: "12.9".
  [[nodiscard]] std::string series() const;
  // Compares as the last version with this prefix, as "gcc 11" and "driver 580" are meant.
  [[nodiscard]] Version newest() const;
  // Compares only as many numbers as `prefix` has.
  [[nodiscard]] std::strong_ordering compare_to_prefix(const Version& prefix) const;

  std::strong_ordering operator<=>(const Version& other) const { return numbers_ <=> other.numbers_; }
  bool operator==(const Version& other) const { return numbers_ == other.numbers_; }

 private:
  std::array<std::uint32_t, 6> numbers_{};
  std::size_t size_ = 0;
  std::string text_;
};

// Bounds such as "12", "12.9.1" or ">=12.4,<13". A bound covers all that it is a prefix of, so "<=12.9" holds
// 12.9.2. The default range holds everything.
class VersionRange {
 public:
  VersionRange() = default;
  // Gives the version that one word of a range stands for.
  using WordReader = std::function<std::optional<Version>(std::string_view)>;

  // Also takes pip's and conda's "~=12.4", "12.4.*", "<13.0a0" and "12.4|12.6".
  static VersionRange parse(std::string_view text, const WordReader& read_word = Version::try_parse);
  // All that `version` is a prefix of.
  static VersionRange of(const Version& version);
  // What this and the other both hold.
  [[nodiscard]] VersionRange within(const VersionRange& other) const;

  [[nodiscard]] bool holds(const Version& version) const;
  [[nodiscard]] bool is_open() const { return bounds_.empty(); }
  // The version, where the range is no more than one version or prefix.
  [[nodiscard]] const Version* single() const;
  [[nodiscard]] std::string text() const;
  // For messages: "12.9 or later", "12.8 to 12.9".
  [[nodiscard]] std::string in_words() const;
  // The version in the first bound: where the range lies, even if no release does.
  [[nodiscard]] Version anchor() const { return bounds_.empty() ? Version{} : bounds_.front().version; }

 private:
  struct Bound {
    std::string_view relation;
    Version version;
  };
  static VersionRange parse_bounds(std::string_view text, const WordReader& read_word);

  std::vector<Bound> bounds_;
  std::vector<VersionRange> alternatives_;  // each holds versions besides those of `bounds_`
};

}  // namespace cudaup
