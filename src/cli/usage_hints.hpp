#pragma once

#include "cli/command.hpp"

namespace cudaup {

// What a word that the command line has no place for was probably meant as.

Error unknown_command(const std::string& typed);
// `options` are the command's own, with their dashes.
Error unexpected_word(const std::string& typed, const CommandEntry& command, const Strings& options, bool has_dashes);

}  // namespace cudaup
