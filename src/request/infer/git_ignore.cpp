#include "request/infer/git_ignore.hpp"

#include "base/safe_path.hpp"
#include "os/filesystem.hpp"
#include "os/process.hpp"
#include "request/infer/python_places.hpp"

namespace cudaup {
namespace {

// Takes "[a-z]" or "[!a-z]" off the pattern. Empty where it does not start with a whole class.
std::optional<bool> take_class(std::string_view& pattern, char letter) {
  const bool is_negated = pattern.starts_with("[!") || pattern.starts_with("[^");
  const std::size_t first = is_negated ? 2 : 1;
  const auto end = pattern.starts_with('[') ? pattern.find(']', first + 1) : std::string_view::npos;
  if (end == std::string_view::npos) {
    return std::nullopt;
  }
  bool is_in = false;
  for (auto i = first; i < end; ++i) {
    const bool is_range = i + 2 < end && pattern[i + 1] == '-';
    is_in |= is_range ? letter >= pattern[i] && letter <= pattern[i + 2] : letter == pattern[i];
    i += is_range ? 2 : 0;
  }
  pattern.remove_prefix(end + 1);
  return is_in != is_negated;
}

bool take_letter(std::string_view& pattern, char letter) {
  if (const auto is_in = take_class(pattern, letter)) {
    return *is_in;
  }
  const bool is_escaped = pattern.size() > 1 && take_prefix(pattern, "\\");
  const bool matches = !pattern.empty() && (pattern.front() == letter || (pattern.front() == '?' && !is_escaped));
  pattern.remove_prefix(std::min<std::size_t>(pattern.size(), 1));
  return matches;
}

// Names and paths are matched by the same walk: on a mismatch, the last star takes one more unit.
template <class TakeStar, class TakeUnit, class SkipUnit>
bool matches_with_stars(std::string_view text, std::string_view pattern, TakeStar take_star, TakeUnit take_unit,
                        SkipUnit skip_unit) {
  std::optional<std::pair<std::string_view, std::string_view>> last_star;
  while (true) {
    if (take_star(pattern)) {
      last_star.emplace(text, pattern);
    } else if (text.empty()) {
      return pattern.empty();
    } else if (!take_unit(text, pattern)) {
      if (!last_star) {
        return false;
      }
      skip_unit(last_star->first);
      std::tie(text, pattern) = *last_star;
    }
  }
}

bool matches_name(std::string_view name, std::string_view pattern) {
  const auto skip = [](std::string_view& text) { text.remove_prefix(1); };
  const auto take = [&](std::string_view& text, std::string_view& rest) {
    return take_letter(rest, std::exchange(text, text.substr(1)).front());
  };
  return matches_with_stars(
      name, pattern, [](std::string_view& rest) { return take_prefix(rest, "*"); }, take, skip);
}

std::string_view take_name(std::string_view& path) {
  const auto name = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(name.size() + 1, path.size()));
  return name;
}

}  // namespace

bool matches_git_pattern(std::string_view path, std::string_view pattern) {
  const auto take = [](std::string_view& text, std::string_view& rest) {
    return !rest.empty() && matches_name(take_name(text), take_name(rest));
  };
  const auto take_star = [](std::string_view& rest) { return take_prefix(rest, "**/"); };
  // A last "**" stands for at least one name.
  const auto whole = pattern.ends_with("/**") ? std::string(pattern) + "/*" : "";
  return matches_with_stars(path, whole.empty() ? pattern : whole, take_star, take, take_name);
}

IgnoreRules::Shared IgnoreRules::with(Shared outer, const Path& folder, std::string_view text) {
  auto added = std::make_shared<IgnoreRules>();
  take_prefix(text, "\xef\xbb\xbf");
  for (const auto& line : split(text, "\r\n")) {
    std::string_view pattern = line;
    if (!pattern.starts_with('#')) {
      const bool is_negated = take_prefix(pattern, "!");
      const bool only_folders = take_suffix(pattern, "/");
      const bool is_anchored = contains(pattern, '/');
      take_prefix(pattern, "/");
      added->rules_.push_back({std::string(pattern), is_negated, only_folders, is_anchored});
    }
  }
  added->outer_ = std::move(outer);
  added->folder_ = (folder / "").generic_string();
  return added;
}

IgnoreRules::Shared IgnoreRules::above(const Path& folder) {
  std::vector<Path> parents{folder};
  while (!os::status(parents.back() / ".git") && parents.back().has_relative_path()) {
    parents.push_back(parents.back().parent_path());
  }
  const auto& repository = parents.back();
  if (!os::status(repository / ".git")) {
    return with(nullptr, folder, "");
  }
  const Path config = os::variable("XDG_CONFIG_HOME").value_or(os::variable("HOME").value_or("") + "/.config");
  auto rules =
      with(nullptr, repository,
           read_metadata(config / "git" / "ignore") + "\n" + read_metadata(repository / ".git" / "info" / "exclude"));
  auto with_index = std::make_shared<IgnoreRules>(*rules);
  with_index->index_ = read_metadata(repository / ".git" / "index");
  rules = std::move(with_index);
  for (auto parent = parents.rbegin(); parent + 1 != parents.rend(); ++parent) {
    rules = with(rules, *parent, read_metadata(*parent / ".gitignore"));
  }
  return rules;
}

bool IgnoreRules::ignores(std::string_view path, bool is_folder) const {
  return is_matched(path, is_folder) && !is_tracked(path, is_folder);
}

// The index holds each path as plain text that ends in a null byte. Only its rare version 4 shortens them.
bool IgnoreRules::is_tracked(std::string_view path, bool is_folder) const {
  if (outer_) {
    return outer_->is_tracked(path, is_folder);
  }
  const auto wanted = std::string(path.substr(std::min(folder_.size(), path.size()))) + (is_folder ? '/' : '\0');
  for (auto at = index_.find(wanted); at != std::string::npos; at = index_.find(wanted, at + 1)) {
    // The two bytes before a path end in its length.
    if (at > 1 &&
        (static_cast<unsigned char>(index_[at - 2]) & 0x0fU) * 256 + static_cast<unsigned char>(index_[at - 1]) ==
            index_.find('\0', at) - at) {
      return true;
    }
  }
  return false;
}

bool IgnoreRules::is_matched(std::string_view path, bool is_folder) const {
  const auto relative = path.substr(std::min(folder_.size(), path.size()));
  const auto name = name_of(path);
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((is_folder || !rule->only_folders) &&
        (rule->is_anchored ? matches_git_pattern(relative, rule->pattern) : matches_name(name, rule->pattern))) {
      return !rule->is_negated;
    }
  }
  return outer_ && outer_->is_matched(path, is_folder);
}

}  // namespace cudaup
