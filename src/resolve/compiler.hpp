#pragma once

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

struct Compiler {
  // "gcc-12", "g++ 12.3", "llvm16", "msvc-19.44", "msvc-14.44" or "vs2022".
  static Compiler parse(std::string_view text);
  // "gcc 12"
  [[nodiscard]] std::string title() const { return family + " " + version.text(); }
  [[nodiscard]] std::string word() const { return family + "-" + version.text(); }

  std::string family;
  Version version;  // as far as it was given; "gcc 11" is judged as the newest 11.x
};

// Whether the text names a program by its path.
bool is_path(std::string_view host_compiler);

}  // namespace cudaup
