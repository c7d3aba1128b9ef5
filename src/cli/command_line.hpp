#pragma once

#include <variant>

#include "cli/command.hpp"

namespace cudaup {

// What to run, or the text of --help or --version. Mistakes are Fault::input.
std::variant<Arguments, std::string> parse_command_line(Strings words);

}  // namespace cudaup
