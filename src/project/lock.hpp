#pragma once

#include "os/file.hpp"
#include "resolve/selection.hpp"
#include "resolve/words.hpp"

namespace cudaup {

// cudaup.lock: what a request resolved to on each platform. It names no mirror.
struct Lock {
  // Empty where there is no such file.
  static std::optional<Lock> read(const Path& path);
  static Lock parse(std::string_view text, const std::string& name);
  [[nodiscard]] std::string text() const;

  Words request;
  Words project;  // what the project's files said then; while they still do, `request` stands in for them
  std::vector<Selection> selections;
};

}  // namespace cudaup
