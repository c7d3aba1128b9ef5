#include "resolve/words.hpp"

#include "base/error.hpp"

namespace cudaup {

std::string folded_key(std::string_view spelling) {
  return replace_all(replace_all(lower(trim(spelling)), "_", "-"), " ", "-");
}

std::optional<bool> truth_of(std::string_view text) {
  const auto value = lower(trim(text));
  if (contains(Strings{"true", "yes", "on", "1"}, value)) {
    return true;
  }
  if (contains(Strings{"false", "no", "off", "0"}, value)) {
    return false;
  }
  return std::nullopt;
}

bool parse_flag(std::string_view name, std::string_view text) {
  if (const auto truth = truth_of(text)) {
    return *truth;
  }
  throw Error(Fault::input, std::string(name) + " cannot be " + quote(text), "write true or false");
}

}  // namespace cudaup
