#pragma once

#include <map>

#include "base/text.hpp"

namespace cudaup {

// A request as text: the same words serve as flags, keys of cudaup.yaml, action inputs and matrix columns.
using Words = std::map<std::string, std::string>;

struct Word {
  enum class Kind : std::uint8_t { text, list, flag };
  std::string name;
  Kind kind;
  std::string placeholder;
  std::string help;
};

const std::vector<Word>& vocabulary();
// In lower case, with "-" for "_" and " ".
std::string folded_key(std::string_view spelling);
// Takes any spelling that folds to its name. Null where there is no such word.
const Word* find_word(std::string_view spelling);
bool parse_flag(std::string_view name, std::string_view text);
// As they would be typed after a command.
std::string as_arguments(const Words& words);
// In quotes where a POSIX shell needs them.
std::string shell_word(std::string_view text);

}  // namespace cudaup
