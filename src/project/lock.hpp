#pragma once

#include "os/file.hpp"
#include "resolve/compiler.hpp"
#include "resolve/selection.hpp"
#include "resolve/words.hpp"

namespace cudaup {

// cudaup.lock: what a request resolved to on each platform. It names no mirror.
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
};

}  // namespace cudaup
