#pragma once

#include "os/file.hpp"
#include "resolve/compiler.hpp"
#include "resolve/selection.hpp"
#include "resolve/words.hpp"

namespace cudaup {

// cudaup.lock: what a request resolved to on each platform, with a source for each filter. It names no mirror.
struct Lock {
  // Empty where there is no such file.
  static std::optional<Lock> read(const Path& path);
  static Lock parse(std::string_view text, const std::string& name);
  [[nodiscard]] std::string text() const;

  // The locked request, but for each word that the project's files have changed since.
  [[nodiscard]] Words words_beside(const Words& project_now) const;
  // For a platform or a board. Null where the lock does not cover it.
  [[nodiscard]] const Selection* selection_for(const std::string& platform) const;
  [[nodiscard]] std::optional<Compiler> compiler_for(const std::string& platform) const;
  [[nodiscard]] const Version& release() const { return selections.front().release; }

  Words request;
  Words project;  // what the project's files said then
  std::vector<Selection> selections;
  std::map<std::string, std::string> compilers;  // by platform, what `fetch-compiler` fetches
  // It began as a lock of format 1 or 2, under which libraries came with their static form.
  bool keeps_static_libraries = false;
  // It also pins the libraries that `link-only` adds unasked.
  bool has_link_only_libraries = false;
  int format = stored_format;  // in which it was read
};

}  // namespace cudaup
