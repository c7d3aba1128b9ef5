#pragma once

#include <cstddef>
#include <optional>

namespace cudaup::os {

struct TerminalSize {
  std::size_t columns;
  std::size_t rows;
};

// Of stderr, where it is a terminal that understands escape sequences.
std::optional<TerminalSize> terminal_size();

}  // namespace cudaup::os
