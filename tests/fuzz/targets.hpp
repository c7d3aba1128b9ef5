#pragma once

#include <map>
#include <optional>
#include <string>

#include "unpack/xz_walker.hpp"

namespace cudaup::test {

// Each takes any bytes. It may throw Error; anything else, such as std::logic_error for a broken rule, is a finding.
const std::map<std::string, void (*)(std::string_view)>& fuzz_targets();

struct Decoded {
  std::optional<std::string> bytes;  // empty where the file was refused
  std::size_t segments = 0;
};
Decoded decode_with_reader(std::string_view xz, const XzLimits& limits, std::size_t cores);
std::optional<std::string> decode_with_liblzma(std::string_view xz, std::size_t limit);

}  // namespace cudaup::test
