#pragma once

#include <optional>

#include "catalog/layout.hpp"
#include "resolve/arch_list.hpp"
#include "resolve/component_list.hpp"
#include "resolve/words.hpp"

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

// Words as values. Those that ask about this machine (`auto`, `native`, a compiler's path) are replaced beforehand.
struct Request {
  // `platform` serves where the words name none.
  static Request parse(const Words& words, const std::string& platform);

  Words words;
  VersionRange cuda;
  std::vector<ComponentWish> components;
  ArchList arch;
  // Any one of them will do. There are several only where they are all that this machine has.
  std::vector<Compiler> compilers;
  bool allow_unsupported_compiler = false;
  int standard = 0;
  std::optional<Version> driver;
  std::optional<Version> glibc;
  bool oldest = false;
  std::string platform;  // a platform's or a board's name
  std::string target;
  Filter filter = Filter::none;
  std::optional<bool> library_path;
  bool compat = false;
};

// The words in it that ask about this machine, such as "driver: auto".
Strings machine_words(const Words& words);
bool is_path(std::string_view host_compiler);
// Checks one word as a file gives it: `auto` and its like pass, and a compiler's path does not.
void check_word(const std::string& name, const std::string& value);

}  // namespace cudaup
