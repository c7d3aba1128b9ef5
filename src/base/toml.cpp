#include "base/toml.hpp"

#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "base/text.hpp"

namespace cudaup {
namespace {

constexpr int deepest_toml = 32;

Json toml_as_json(const toml::node& node, int depth) {
  if (depth > deepest_toml) {
    throw Error(Fault::input, "it is nested more than 32 levels deep");
  }
  Json json;
  if (const auto* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      json[std::string(key.str())] = toml_as_json(value, depth + 1);
    }
  } else if (const auto* array = node.as_array()) {
    for (const auto& item : *array) {
      json.push_back(toml_as_json(item, depth + 1));
    }
  } else if (const auto* text = node.as_string()) {
    json = text->get();
  }
  return json;
}

// toml++ limits the nesting of values, but not that of dotted keys, which can overflow its stack.
void require_shallow_keys(std::string_view text) {
  constexpr int most_dots = 256;
  int dots = 0;
  for (const char letter : text) {
    dots = letter == '\n' || letter == '=' || letter == ',' ? 0 : dots + (letter == '.' ? 1 : 0);
    if (dots > most_dots) {
      throw Error(Fault::input, "it has a key of more than 256 parts");
    }
  }
}

}  // namespace

Json parse_toml(std::string_view text) {
  require_shallow_keys(text);
  try {
    return toml_as_json(toml::parse(text), 0);
  } catch (const toml::parse_error& error) {
    throw Error(Fault::input,
                "line " + std::to_string(error.source().begin.line) + ": " + printable(error.description()));
  }
}

}  // namespace cudaup
