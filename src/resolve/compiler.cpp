#include "resolve/compiler.hpp"

#include "base/error.hpp"
#include "catalog/compilers.hpp"

namespace cudaup {
namespace {

std::string msvc_version(std::string_view number) {
  const auto& years = compiler_facts().visual_studio;
  if (const auto year = years.find(std::string(number)); year != years.end()) {
    return year->second;
  }
  if (take_prefix(number, "14.")) {  // The toolset 14.44 holds the compiler 19.44.
    return "19." + std::string(number);
  }
  return number.size() == 4 && parse_number(number) ? std::string(number).insert(2, ".") : std::string(number);
}

}  // namespace

Compiler Compiler::parse(std::string_view text) {
  const auto& families = compiler_facts().families;
  const auto lowered = lower(trim(text));
  const auto digit = std::min(lowered.find_first_of("0123456789"), lowered.size());
  const auto family = families.find(join(split(lowered.substr(0, digit), "-_@= "), ""));
  if (family != families.end()) {
    const auto number = lowered.substr(digit);
    const bool is_msvc = family->second == "msvc";
    const auto version = Version::try_parse(is_msvc ? msvc_version(number) : number);
    if (version && (!is_msvc || version->size() > 1)) {
      return {family->second, *version};
    }
  }
  throw Error(Fault::input, quote(text) + " is not a compiler with its version",
              "write it as gcc-12, clang-16 or msvc-19.44, or auto for this machine's");
}

bool is_path(std::string_view host_compiler) {
  return host_compiler.find_first_of("/\\") != std::string_view::npos;
}

}  // namespace cudaup
