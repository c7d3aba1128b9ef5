#pragma once

#include "resolve/words.hpp"

namespace cudaup {

// The text of a cudaup.yaml with these words set. Its other keys, its comments and its line ends stay.
// The items of a list are separated by line breaks.
std::string with_words(std::string_view text, const Words& words);

}  // namespace cudaup
