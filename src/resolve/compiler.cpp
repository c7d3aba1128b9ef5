#include "resolve/compiler.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "catalog/compilers.hpp"

namespace cudaup {
namespace {

// `numbers` are such as {"19.44"}, {"14.44"}, {"1944"}, {"17.10"}, {"143"} or {"17", "2022"}.
std::optional<Compiler> msvc_from(const Strings& numbers, bool is_product) {
  const auto version = Version::try_parse(numbers.front());
  if (!version) {
    return std::nullopt;
  }
  const auto major = std::to_string((*version)[0]);
  for (const auto& row : compiler_facts().visual_studio) {
    const auto is_its_name = [&](const std::string& number) {
      return number == row.year || number == row.product || number == row.toolset;
    };
    if (std::ranges::all_of(numbers, is_its_name)) {
      return Compiler{"msvc", row.last, row.first};
    }
    // Each update of the product has brought the next compiler.
    if (major == row.product && version->size() > 1 && (numbers.size() == 1 || numbers.back() == row.year)) {
      return Compiler{"msvc", std::min(Version::parse(fmt::format("19.{}", row.first[1] + (*version)[1])), row.last)};
    }
  }
  if (numbers.size() > 1) {
    return std::nullopt;
  }
  if (major.size() == 4 && major.starts_with("19")) {
    return Compiler{"msvc", Version::parse("19." + major.substr(2))};
  }
  // The toolset 14.44 holds the compiler 19.44.
  const bool is_compiler = (major == "19" && !is_product) || major == "14";
  return is_compiler && version->size() > 1
             ? std::optional(Compiler{"msvc", Version::parse(fmt::format("19.{}", (*version)[1]))})
             : std::nullopt;
}

// A cross compiler's and a conda package's name also say what they are for.
std::string without_platform(std::string name) {
  for (const char* ending : {"_impl", "_linux-64", "_linux-aarch64", "_win-64", " win64"}) {
    name = replace_all(name, ending, "");
  }
  const auto triple = name.find("linux-gnu-");
  return triple == std::string::npos ? name : name.substr(triple + std::string_view("linux-gnu-").size());
}

}  // namespace

std::optional<Compiler> Compiler::try_parse(std::string_view text) {
  const auto lowered = without_platform(lower(trim(text)));
  const auto first_digit = std::min(lowered.find_first_of(digits), lowered.size());
  const auto name = join(split(lowered.substr(0, first_digit), "-_@=/ "), "");
  const auto* family =
      find_first(compiler_facts().families, [&](const auto& row) { return contains(row.second, name); });
  const auto numbers = split(replace_all(lowered.substr(first_digit), ".*", ""), " ");
  if (family == nullptr) {
    return std::nullopt;
  }
  if (numbers.empty()) {
    return Compiler{family->first};
  }
  if (family->first == "msvc") {
    return msvc_from(numbers, name == "vs" || name == "visualstudio");
  }
  const auto version = numbers.size() == 1 ? Version::try_parse(numbers.front()) : std::nullopt;
  return version && version->suffix().empty() ? std::optional(Compiler{family->first, *version}) : std::nullopt;
}

Compiler Compiler::parse(std::string_view text) {
  if (auto compiler = try_parse(text)) {
    return std::move(*compiler);
  }
  throw Error(Fault::input, quote(text) + " is not a compiler that cudaup knows",
              "write it as gcc-12, clang-16, msvc-19.44 or vs2022, or auto for this machine's");
}

bool Compiler::means(const Compiler& found) const {
  const auto order = found.version.compare_to_prefix(version);
  return found.family == family &&
         (std::is_eq(order) || (oldest.size() > 0 && std::is_lt(order) && found.version >= oldest));
}

bool is_path(std::string_view host_compiler) {
  return host_compiler.find_first_of("/\\") != std::string_view::npos;
}

}  // namespace cudaup
