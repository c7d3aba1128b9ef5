#include "os/api_windows.hpp"
#include "os/terminal.hpp"

namespace cudaup::os {

std::optional<TerminalSize> terminal_size() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleMode(console, &mode) == 0 || SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0 ||
      GetConsoleScreenBufferInfo(console, &screen) == 0) {
    return std::nullopt;
  }
  return TerminalSize{static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left + 1),
                      static_cast<std::size_t>(screen.srWindow.Bottom - screen.srWindow.Top + 1)};
}

}  // namespace cudaup::os
