#include "resolve/spec.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/overloaded.hpp"
#include "catalog/names.hpp"
#include "catalog/releases.hpp"

namespace cudaup {
namespace {

// A release, then a key, a platform, "link-only" or "adopted".
bool is_toolkit_name(std::string_view text) {
  const bool is_keyed = is_keyed_name(text);
  const auto release = release_in_name(text);
  if (!release || release->size() < 2 || !take_prefix(text, release->text() + "-") ||
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string_view::npos) {
    return false;
  }
  return is_keyed || matches_any(text, {"adopted*", "link-only", "linux-*", "windows-*"});
}

bool take_version_words(std::string_view& text) {
  const auto before = text.size();
  for (std::size_t size = 0; size != text.size();) {
    size = text.size();
    text.remove_prefix(std::min(text.find_first_not_of("+-_=:/ "), text.size()));
    const auto word = text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    if (!word.empty() && contains(name_facts().version_words, word)) {
      text.remove_prefix(word.size());
    }
  }
  return text.size() != before;
}

// "126" and CUDA_VERSION's "12060".
std::string with_dot(std::string_view number) {
  const auto value = parse_number(number).value_or(0);
  if (number.size() == 3 && value >= 100) {
    return fmt::format("{}.{}", value / 10, value % 10);
  }
  return number.size() == 5 && value >= 10000 && value % 10 == 0 ? fmt::format("{}.{}", value / 1000, value % 1000 / 10)
                                                                 : std::string(number);
}

// Updates count from a series' first release, which for 11.0 and 13.4 was not .0.
std::string release_of_update(const std::string& series, const std::string& update) {
  const auto* first =
      find_first(release_facts().releases, [&](const auto& row) { return row.since.series() == series; });
  const auto number = parse_number(update);
  return series + "." + (first != nullptr && number ? std::to_string(first->since[2] + *number) : update);
}

// What people copy from NVIDIA's pages, nvcc and nvidia-smi has spaces in it. This closes them up.
std::string as_one_word(std::string text) {
  if (const auto own_number = text.find(", v");
      text.find("release ") != std::string::npos && own_number != std::string::npos) {
    text.erase(0, own_number + 3);  // "release 12.4, V12.4.99"
  }
  std::string_view rest = text;
  if (!starts_with_digit(rest) && !contains(std::string_view("=-"), rest.empty() ? '=' : rest.front())) {
    take_version_words(rest);
  }
  const bool is_first_release = take_suffix(rest, " ga");
  auto word = std::string(rest) + (is_first_release ? " update 0" : "");
  for (const char* update : {" update ", " update", "-update-", "update", " u", "u"}) {
    if (const auto at = word.find(update);
        at != std::string::npos && at > 0 && starts_with_digit(word.substr(at - 1))) {
      return release_of_update(word.substr(0, at), word.substr(at + std::string_view(update).size()));
    }
  }
  return word;
}

}  // namespace

std::optional<Version> read_release(std::string_view word) {
  constexpr std::uint32_t most_updates = 19;
  if (!starts_with_digit(word) && (word.starts_with('-') || !take_version_words(word))) {
    return std::nullopt;
  }
  take_suffix(word, "x");  // CuPy's cuda12x
  auto version = Version::try_parse(with_dot(replace_all(replace_all(std::string(word), "-", "."), "_", ".")));
  if (version && version->size() == 4 && (*version)[3] == 0) {
    version = Version::parse(fmt::format("{}.{}", version->series(), (*version)[2]));  // pip's 13.0.3.0
  }
  if (version && version->size() == 3 && (*version)[2] > most_updates &&
      name_facts().nvcc_numbers.contains(version->text())) {
    return Version::parse(name_facts().nvcc_numbers.at(version->text()));
  }
  return version && version->size() <= 3 ? version : std::nullopt;
}

Spec parse_spec(std::string_view text) {
  const auto folded = lower(trim(text));
  if (folded == "local") {
    return SystemToolkit{};
  }
  if (is_toolkit_name(folded)) {
    return ToolkitName{folded};
  }
  try {
    return VersionRange::parse(folded == "latest" ? folded : as_one_word(folded), read_release);
  } catch (Error& error) {
    error.message = quote(text) + " is not a version or a range";
    if (folded.find("devel") != std::string::npos || folded.find("runtime") != std::string::npos) {
      error.hint = "of an image's tag, give the version here, and what it holds with -c, such as all,cudnn";
    }
    throw;
  }
}

std::string spec_text(const Spec& spec) {
  return std::visit(Overloaded{[](const VersionRange& range) { return range.text(); },
                               [](const SystemToolkit&) { return std::string("local"); },
                               [](const ToolkitName& toolkit) { return toolkit.name; }},
                    spec);
}

std::optional<Version> release_in_name(std::string_view name) {
  return Version::try_parse(name.substr(0, name.find('-')));
}

bool is_keyed_name(std::string_view name) {
  const auto key = name.substr(name.find('-') + 1);
  return key.size() == tree_key_size && key.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_meant(const Spec& spec, const std::string& name, const Version& release) {
  return std::visit(Overloaded{[&](const VersionRange& range) { return range.holds(release); },
                               [](const SystemToolkit&) { return false; },
                               [&](const ToolkitName& toolkit) { return toolkit.name == name; }},
                    spec);
}

}  // namespace cudaup
