#pragma once

#include <memory>
#include <optional>

#include "base/text.hpp"
#include "os/file.hpp"

namespace cudaup {

// The rules of one .gitignore, over those of the folders above it.
class IgnoreRules {
 public:
  using Shared = std::shared_ptr<const IgnoreRules>;

  // Those that hold in `folder` before its own file is read: the user's, the repository's and its parents'.
  static Shared above(const Path& folder);
  // With the rules of `text`, for paths below `folder`.
  static Shared with(Shared outer, const Path& folder, std::string_view text);

  // `path` is absolute, with forward slashes. As for git, no rule holds for a tracked file.
  [[nodiscard]] bool ignores(std::string_view path, bool is_folder) const;

 private:
  [[nodiscard]] bool is_matched(std::string_view path, bool is_folder) const;
  // Whether git tracks the file, or any in the folder.
  [[nodiscard]] bool is_tracked(std::string_view path, bool is_folder) const;

  struct Rule {
    std::string pattern;
    bool is_negated;
    bool only_folders;
    bool is_anchored;
  };

  Shared outer_;
  std::string folder_;  // ends in a slash
  std::vector<Rule> rules_;
  std::string index_;  // the repository's list of tracked files, in its outermost rules
};

// As git matches: `*` and `?` stay within a name, and `**` crosses folders.
bool matches_git_pattern(std::string_view path, std::string_view pattern);

}  // namespace cudaup
