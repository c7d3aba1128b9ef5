#include "base/json.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace cudaup {
namespace {

// Done on the text: the parser's own depth callback is quadratic, and a deep document costs memory before it ends.
void check_depth(std::string_view text) {
  constexpr int deepest = 32;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (in_string) {
      i += letter == '\\' ? 1 : 0;
      in_string = letter != '"';
    } else if (letter == '"') {
      in_string = true;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > deepest) {
      throw Error(Fault::input, fmt::format("it is nested more than {} levels deep", deepest));
    }
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  check_depth(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    const auto start = reason.find("] ") + 2;
    throw Error(Fault::input,
                "it is not JSON in UTF-8: " + std::string(reason.substr(start, reason.find(';') - start)));
  }
}

std::string pretty(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string compact(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

const Json& member(const Json& object, std::string_view key) {
  static const Json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

void check_format(const Json& document) {
  if (const int format = document.at("format").get<int>(); format > stored_format) {
    throw Error(Fault::other, fmt::format("it has format {}, and this cudaup reads up to {}", format, stored_format),
                "a newer cudaup wrote it; upgrade cudaup")
        .with(Detail::newer_format);
  }
}

}  // namespace cudaup
