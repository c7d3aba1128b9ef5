#pragma once

#include "base/text.hpp"

// Windows hands a program one line of text. These are built everywhere, so that they can be tested everywhere.
namespace cudaup::os {

// The line that the C runtime splits into exactly these words.
std::string windows_command_line(const Strings& words);
// The line for cmd.exe to run a batch file, with nothing in the words taken for a command or a variable.
std::string batch_command_line(const Strings& words);

}  // namespace cudaup::os
