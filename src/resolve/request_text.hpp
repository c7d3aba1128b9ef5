#pragma once

#include "resolve/vocabulary.hpp"

namespace cudaup {

// From words to a request, and back.

// The values of these words alone, with no defaults.
Request parse_words(const Words& words);
// Adds the defaults, and refuses words that contradict each other. `platform` serves where the words name none.
void finish_request(Request& request, const std::string& platform);
// Both steps.
Request parse_request(const Words& words, const std::string& platform);
// Checks one word as a file gives it: `auto` and its like pass, and a compiler's path does not.
void check_word(const std::string& name, const std::string& value);

// The names of the words that ask about this machine.
Strings machine_words(const Request& request);

// As they would be typed after a command.
std::string as_arguments(const Words& words);
// The words for `changed`, which is `request` with other demands. Those that stay are spelled as they were.
Words respelled(Words words, const Request& request, const Request& changed);

}  // namespace cudaup
