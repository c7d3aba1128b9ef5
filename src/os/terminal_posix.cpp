#include <sys/ioctl.h>
#include <unistd.h>

#include "os/process.hpp"
#include "os/terminal.hpp"

namespace cudaup::os {

std::optional<TerminalSize> terminal_size() {
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || variable("TERM") == "dumb") {
    return std::nullopt;
  }
  return size.ws_col == 0 ? TerminalSize{80, 24} : TerminalSize{size.ws_col, size.ws_row};
}

}  // namespace cudaup::os
