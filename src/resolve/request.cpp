#include "resolve/request.hpp"

#include <fmt/format.h>

#include "catalog/compilers.hpp"

namespace cudaup {
namespace {

std::string msvc_version(std::string_view number) {
  if (const auto year = compiler_facts().visual_studio.find(std::string(number));
      year != compiler_facts().visual_studio.end()) {
    return year->second;
  }
  if (take_prefix(number, "14.")) {  // The toolset 14.44 holds the compiler 19.44.
    return "19." + std::string(number);
  }
  return number.size() == 4 && parse_number(number) ? std::string(number).insert(2, ".") : std::string(number);
}

int parse_standard(std::string_view text) {
  const auto lowered = lower(text);
  std::string_view digits = lowered;
  take_prefix(digits, "c++") || take_prefix(digits, "gnu++");
  const auto year = digits.size() == 2 ? static_cast<int>(parse_number(digits).value_or(0)) : 0;
  if (compiler_facts().standard(year) == nullptr) {
    const auto years = map_to(compiler_facts().standards, [](const auto& row) { return std::to_string(row.year); });
    throw Error(Fault::input, quote(text) + " is not a C++ standard that nvcc knows",
                "write one of " + join(years, ", "));
  }
  return year;
}

Version parse_driver(std::string_view text) {
  const auto lowered = lower(text);
  std::string_view number = lowered;
  take_prefix(number, "r");
  const auto version = Version::try_parse(number);
  if (!version || (*version)[0] < 100) {
    throw Error(Fault::input, quote(text) + " is not a driver version",
                "write the \"Driver Version\" that nvidia-smi shows, such as 535.104.05 or 580, or auto");
  }
  return *version;
}

Version parse_glibc(std::string_view text) {
  const auto version = Version::try_parse(text);
  if (!version || (*version)[0] != 2 || version->size() < 2) {
    throw Error(Fault::input, quote(text) + " is not a glibc version", "write it as 2.28, or auto");
  }
  return *version;
}

void set_word(Request& request, const std::string& name, std::string_view value) {
  const auto is_on = [&] { return parse_flag(name, value); };
  if (name == "cuda") {
    request.cuda = VersionRange::parse(value);
  } else if (name == "components") {
    request.components = parse_components(value);
  } else if (name == "arch") {
    request.arch = ArchList::parse(value);
  } else if (name == "host-compiler") {
    request.compilers = map_to(split(value, "|"), Compiler::parse);
  } else if (name == "allow-unsupported-compiler") {
    request.allow_unsupported_compiler = is_on();
  } else if (name == "std") {
    request.standard = parse_standard(value);
  } else if (name == "driver") {
    request.driver = parse_driver(value);
  } else if (name == "glibc") {
    request.glibc = parse_glibc(value);
  } else if (name == "pick") {
    request.oldest = lower(value) == "oldest";
    if (!request.oldest && lower(value) != "newest") {
      throw Error(Fault::input, "pick cannot be " + quote(value), "write newest or oldest");
    }
  } else if (name == "platform") {
    request.platform = platform_name(value);
  } else if (name == "platforms") {
    map_to(split(value, ",; "), platform_name);
  } else if (name == "target") {
    request.target = platform_name(value);
  } else if (name == "no-static") {
    request.filter = std::max(request.filter, is_on() ? Filter::no_static : Filter::none);
  } else if (name == "runtime-only") {
    request.filter = is_on() ? Filter::runtime_only : request.filter;
  } else if (name == "library-path") {
    request.library_path = is_on();
  } else if (name == "compat") {
    request.compat = is_on();
  }
}

}  // namespace

Compiler Compiler::parse(std::string_view text) {
  static const std::map<std::string, std::string> families{
      {"gcc", "gcc"},    {"g++", "gcc"},   {"gnu", "gcc"}, {"clang", "clang"}, {"clang++", "clang"},
      {"llvm", "clang"}, {"msvc", "msvc"}, {"cl", "msvc"}, {"vs", "msvc"},     {"visualstudio", "msvc"}};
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

Request Request::parse(const Words& words, const std::string& platform) {
  Request request{.words = words, .platform = words.contains("platform") ? "" : platform_name(platform)};
  for (const auto& [name, value] : words) {
    set_word(request, name, trim(value));
  }
  if (request.components.empty()) {
    const char* group = request.filter == Filter::runtime_only ? "runtime" : "compiler";
    request.components = {{.typed = group, .name = group}};
  }
  if (request.compat) {
    request.components.push_back({.typed = "--compat", .name = "cuda_compat"});
  }
  if (request.target == request.platform) {
    request.target.clear();
  }
  return request;
}

Strings machine_words(const Words& words) {
  Strings found;
  for (const auto& [name, value] : words) {
    const auto folded = lower(trim(value));
    if ((name == "cuda" && folded == "local") || (name == "arch" && folded.ends_with("native")) ||
        (name == "host-compiler" && is_path(value)) ||
        (folded == "auto" && (name == "host-compiler" || name == "driver" || name == "glibc"))) {
      found.push_back(name);
    }
  }
  return found;
}

bool is_path(std::string_view host_compiler) {
  return host_compiler.find_first_of("/\\") != std::string_view::npos;
}

void check_word(const std::string& name, const std::string& value) {
  if (name == "host-compiler" && is_path(value)) {
    throw Error(Fault::input, "a file may not name a compiler by its path, as cudaup would run it",
                "write a name such as gcc-12, or give the path with --host-compiler");
  }
  if (name == "arch" || machine_words({{name, value}}).empty()) {
    Request request;
    set_word(request, name, trim(value));
  }
}

}  // namespace cudaup
