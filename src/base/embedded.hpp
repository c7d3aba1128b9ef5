#pragma once

#include <span>
#include <string_view>

namespace cudaup {

struct EmbeddedFile {
  std::string_view name;  // its path in the source tree
  std::string_view text;
};

// Defined in a source file that cmake/Embed.cmake writes.
std::span<const EmbeddedFile> embedded_files();

// Empty where there is no such file.
inline std::string_view embedded(std::string_view name) {
  for (const auto& file : embedded_files()) {
    if (file.name == name) {
      return file.text;
    }
  }
  return {};
}

}  // namespace cudaup
