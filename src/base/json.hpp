#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace cudaup {

using Json = nlohmann::json;

// Refuses nesting past 32 levels. Failures are Fault::input.
Json parse_json(std::string_view text);
// Indented, with sorted keys and a final newline, so that files diff well.
std::string pretty(const Json& value);
std::string compact(const Json& value);

// The member, or null where there is none: loops over optional lists need no check.
const Json& member(const Json& object, std::string_view key);

// Parses `text` and hands it to `convert`. Whatever is wrong with either becomes a `fault` about `name`.
template <class Convert>
auto read_json(std::string_view text, const std::string& name, Fault fault, const Convert& convert) {
  try {
    return convert(parse_json(text));
  } catch (...) {
    Error error = Error::current().within("cannot read " + name);
    error.fault = fault;
    throw Error(error);
  }
}

// The format in which stores, receipts, locks and bundles are written. Every earlier one is still read.
constexpr int stored_format = 3;

// Refuses a document that a later cudaup wrote, as Detail::newer_format.
void check_format(const Json& document);

}  // namespace cudaup
