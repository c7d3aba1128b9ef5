#pragma once

#include <optional>

#include "os/file.hpp"

namespace cudaup {

// What a command wants a toolkit for.
enum class Purpose : std::uint8_t {
  install,        // one of ours, with exactly what was asked for
  run,            // also an adopted one; installed if none fits
  activate,       // as `run`, and where no components were named, whichever it has; never installed
  archives_only,  // its archives are wanted, so neither this machine nor what is installed counts
  versions_only,  // the same, but no sources are chosen
};

// Whether this machine and its installed toolkits have a say.
inline bool is_for_this_machine(Purpose purpose) {
  return purpose != Purpose::archives_only && purpose != Purpose::versions_only;
}

// What a command says beside its request.
struct Settings {
  std::optional<Path> prefix;
  bool fills_store = false;  // with a prefix: also keep the components in the store
  bool locked = false;
  bool upgrade = false;
  // A CI job's folder. It gets writable trees of its own, which are the same whether they come from a cache or not.
  std::optional<Path> workspace;
  // What an earlier step of the same job installed. The toolkit is to have all of that too.
  std::optional<Path> earlier_tree;
};

}  // namespace cudaup
