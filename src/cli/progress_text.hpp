#pragma once

#include "base/reporter.hpp"
#include "base/text.hpp"
#include "os/terminal.hpp"

namespace cudaup {

// A bar for each archive that fits the screen, and one for the total. `seconds` have passed since the first began.
Strings progress_bars(const std::vector<const Progress*>& all, double seconds, os::TerminalSize screen);
// The total alone, for a log.
std::string progress_line(const std::vector<const Progress*>& all, double seconds);

}  // namespace cudaup
