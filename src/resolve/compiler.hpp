#pragma once

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

struct Compiler {
  // "gcc-12", "g++", "gcc-toolset-12", "llvm16", "nvhpc-25.3", "msvc-14.44", "vs17.10" or "Visual Studio 17 2022".
  static Compiler parse(std::string_view text);
  // Empty where the text names none.
  static std::optional<Compiler> try_parse(std::string_view text);

  // "gcc 12"
  [[nodiscard]] std::string title() const { return version.size() == 0 ? family : family + " " + version.text(); }
  [[nodiscard]] std::string word() const { return replace_all(title(), " ", "-"); }
  // Whether `found` is one that this name means.
  [[nodiscard]] bool means(const Compiler& found) const;

  std::string family;
  Version version;  // as far as it was given; "gcc 11" is judged as the newest 11.x
  Version oldest;   // where the name stands for several, as a Visual Studio's does
};

// Whether the text names a program by its path.
bool is_path(std::string_view host_compiler);

}  // namespace cudaup
