#include "resolve/words.hpp"

#include "base/error.hpp"

namespace cudaup {

const std::vector<Word>& vocabulary() {
  using enum Word::Kind;
  static const std::vector<Word> words{
      {"cuda", text, "SPEC", "12, 12.9, 12.9.1, latest, '>=12.4,<13' or local"},
      {"components", list, "LIST", "such as compiler,cublas,cudnn@9.10; the default is compiler"},
      {"arch", list, "LIST", "GPUs to build for: 90a, sm_121, 8.6+PTX, a100, native, all, all-major"},
      {"host-compiler", text, "NAME", "gcc-12, clang-16, msvc-19.44, auto or a path"},
      {"allow-unsupported-compiler", flag, "", "lift the compiler check, here and in nvcc"},
      {"std", text, "N", "the C++ standard: 11, 14, 17, 20 or 23"},
      {"driver", text, "VERSION", "the driver to run on: 535.104.05, 580 or auto"},
      {"glibc", text, "VERSION", "the glibc to run on: 2.17 or auto"},
      {"pick", text, "WHICH", "newest (the default) or oldest of the releases that fit"},
      {"platform", text, "NAME", "linux-x86_64, linux-sbsa, windows-x86_64...; the default is this machine"},
      {"platforms", list, "LIST", "the platforms to cover"},
      {"target", text, "NAME", "a second platform to cross-compile for"},
      {"no-static", flag, "", "leave out static libraries, except those that nvcc links"},
      {"runtime-only", flag, "", "keep only shared libraries and licences"},
      {"library-path", flag, "", "set LD_LIBRARY_PATH; --library-path=false leaves it alone"},
      {"compat", flag, "", "add the forward-compatibility driver, used where it helps"},
  };
  return words;
}

std::string folded_key(std::string_view spelling) {
  return replace_all(replace_all(lower(trim(spelling)), "_", "-"), " ", "-");
}

const Word* find_word(std::string_view spelling) {
  const auto name = folded_key(spelling);
  return find_first(vocabulary(), [&](const Word& word) { return word.name == name; });
}

bool parse_flag(std::string_view name, std::string_view text) {
  const auto value = lower(trim(text));
  if (contains(Strings{"true", "yes", "on", "1"}, value)) {
    return true;
  }
  if (contains(Strings{"false", "no", "off", "0"}, value)) {
    return false;
  }
  throw Error(Fault::input, std::string(name) + " cannot be " + quote(text), "write true or false");
}

std::string as_arguments(const Words& words) {
  Strings arguments;
  for (const auto& word : vocabulary()) {
    const auto found = words.find(word.name);
    if (found == words.end()) {
      continue;
    }
    if (word.kind == Word::Kind::flag) {
      arguments.push_back("--" + word.name + (parse_flag(word.name, found->second) ? "" : "=false"));
    } else {
      const std::string option = word.name == "components" ? "-c " : "--" + word.name + " ";
      arguments.push_back((word.name == "cuda" ? "" : option) + shell_word(found->second));
    }
  }
  return join(arguments, " ");
}

std::string shell_word(std::string_view text) {
  const auto is_special = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && !contains(std::string_view("_.,+@/:=-"), c);
  };
  return text.empty() || any(text, is_special) ? "'" + replace_all(std::string(text), "'", "'\\''") + "'"
                                               : std::string(text);
}

}  // namespace cudaup
