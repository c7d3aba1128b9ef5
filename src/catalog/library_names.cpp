#include "catalog/library_names.hpp"

#include "catalog/shipping.hpp"
#include "catalog/wheels.hpp"

namespace cudaup {
namespace {

bool take_digest(std::string& name) {
  constexpr std::size_t shortest_digest = 8;
  const auto dash = name.rfind('-');
  const bool has_digest = dash != std::string::npos && name.size() - dash > shortest_digest &&
                          name.find_first_not_of("0123456789abcdef", dash + 1) == std::string::npos;
  name.resize(has_digest ? dash : name.size());
  return has_digest;
}

LibraryName read_soname(std::string_view file_name) {
  LibraryName name{library_stem(file_name)};
  name.number = Version::try_parse(file_name.substr(std::min(name.stem.size() + 4, file_name.size())));
  name.is_renamed = take_digest(name.stem);
  name.is_drivers = matches_any(name.stem, shipping_facts().driver_libraries);
  return name;
}

// Three digits are a major and a minor, as in nvrtc64_112_0.dll. CUPTI's number is a year, and says nothing.
std::optional<Version> number_of_dll(std::string number) {
  if (number.size() == 3) {
    number.insert(2, ".");
  } else if (number.size() > 3) {
    return std::nullopt;
  }
  return Version::try_parse(number);
}

LibraryName read_dll_name(std::string base) {
  LibraryName name;
  name.is_renamed = take_digest(base);
  name.is_drivers = contains(shipping_facts().driver_dlls, lower(base) + ".dll");
  std::string_view rest = base;
  const std::string variant = take_suffix(rest, ".alt") ? ".alt" : "";
  for (auto at = rest.rfind('_'); at != std::string_view::npos && starts_with_digit(rest.substr(at + 1));
       at = rest.rfind('_')) {
    name.number = number_of_dll(std::string(rest.substr(at + 1)));
    rest = rest.substr(0, at);
  }
  take_suffix(rest, "64");
  name.stem = "lib" + std::string(rest) + variant;
  return name;
}

}  // namespace

std::optional<LibraryName> LibraryName::read(std::string_view file_name) {
  const bool is_dll = lower(file_name).ends_with(".dll");
  if (!is_dll && library_stem(file_name).empty()) {
    return std::nullopt;
  }
  auto name = is_dll ? read_dll_name(std::string(file_name.substr(0, file_name.size() - 4))) : read_soname(file_name);
  const auto linked_as = name.stem.substr(3, name.stem.find(".alt") - 3);
  const auto* row = usage_facts().with_library(linked_as).row;
  const bool is_a_library =
      row != nullptr && row->component != "compiler" && !contains(usage_facts().driver_libraries, lower(linked_as));
  name.row = is_a_library && !name.is_drivers ? row : nullptr;
  return name;
}

VersionRange LibraryName::releases() const {
  if (row == nullptr || !number) {
    return {};
  }
  if (const auto listed = row->cuda_by_soname.find(number->text()); listed != row->cuda_by_soname.end()) {
    return listed->second;
  }
  return row->soname_is == "cuda" ? VersionRange::parse(std::to_string((*number)[0])) : VersionRange();
}

std::string loadable_stem(std::string_view file_name) {
  const auto name = LibraryName::read(file_name);
  return name ? name->stem : "";
}

bool stem_matches(std::string_view stem, std::string_view glob) {
  return matches_glob(lower(stem), lower(glob));
}

Strings opened_by(std::string_view stem) {
  const auto* entry = find_first(usage_facts().opens, [&](const auto& one) { return stem_matches(stem, one.first); });
  return entry != nullptr ? entry->second : Strings{};
}

}  // namespace cudaup
