#pragma once

#include <optional>

#include "os/file.hpp"

namespace cudaup {

// What a command wants a toolkit for.
enum class Purpose : std::uint8_t {
  install,   // one of ours, with exactly what was asked for
  run,       // also an adopted one, or one without static libraries; installed if none fits
  activate,  // as `run`, and where no components were named one with any at all; never installed
  copy,      // its archives are wanted, so neither this machine nor what is installed counts
};

// What a command says beside its request.
struct Settings {
  std::optional<Path> prefix;
  bool fills_store = false;  // with a prefix: also keep the components in the store
  bool locked = false;
  bool upgrade = false;
  // A CI job's folder. It gets writable trees of its own, which are the same whether they come from a cache or not.
  std::optional<Path> workspace;
};

}  // namespace cudaup
