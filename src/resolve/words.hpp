#pragma once

#include <map>

#include "base/text.hpp"

namespace cudaup {

// A request as text: the same words serve as flags, keys of cudaup.yaml, action inputs and matrix columns.
using Words = std::map<std::string, std::string>;

// Beside the words, flags and action inputs may have this key: the paths after --for, one on each line.
inline const std::string for_key = "for";

// In lower case, with "-" for "_" and " ".
std::string folded_key(std::string_view spelling);
// Empty where the text is neither a yes nor a no.
std::optional<bool> truth_of(std::string_view text);
bool parse_flag(std::string_view name, std::string_view text);

}  // namespace cudaup
