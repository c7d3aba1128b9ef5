#include "catalog/wheels.hpp"

#include "base/safe_path.hpp"
#include "base/url.hpp"
#include "catalog/data.hpp"

namespace cudaup {
static void from_json(const Json& json, WheelFacts::Holds& holds) {
  using enum WheelFacts::Holds;
  const std::map<std::string, WheelFacts::Holds> names{
      {"headers", headers}, {"libraries", libraries}, {"more libraries", more_libraries}};
  holds = names.at(json.get<std::string>());
}

static void from_json(const Json& json, WheelFacts::Row& row) {
  data::Row(json)
      .required("component", row.component)
      .required("project", row.project)
      .optional("plain_from", row.plain_from)
      .optional("version_numbers", row.version_numbers)
      .optional("file_numbers", row.file_numbers)
      .optional("holds", row.holds)
      .optional("has_stubs", row.has_stubs)
      .optional("pkg_config", row.pkg_config)
      .optional("cmake_package", row.cmake_package)
      .optional("is_the_catalog", row.is_the_catalog)
      .optional("folder", row.folder)
      .optional("brings", row.brings)
      .finish();
}

void from_json(const Json& json, WheelFacts& facts) {
  data::Row(json)
      .required("index", facts.index)
      .required("platforms", facts.platforms)
      .required("seldom_linked", facts.seldom_linked)
      .required("never_linked", facts.never_linked)
      .required("without_stub", facts.without_stub)
      .required("libraries", facts.libraries)
      .required("other_projects", facts.other_projects)
      .finish();
}

const WheelFacts& wheel_facts() {
  static const auto facts = data::load<WheelFacts>("manifests/wheels.json");
  return facts;
}

const WheelFacts::Row* WheelFacts::library(std::string_view component) const {
  return find_first(libraries, [&](const Row& row) { return row.component == component; });
}

bool WheelFacts::has_wheel(std::string_view component, const std::string& platform) const {
  const auto* row = library(component);
  return row != nullptr && (platforms.contains(platform) || row->holds == Holds::headers);
}

std::string WheelFacts::Row::project_for(std::uint32_t cuda_major) const {
  if (contains(project, '{')) {
    return replace_all(project, "{cuda}", std::to_string(cuda_major));
  }
  return plain_from != 0 && cuda_major >= plain_from ? project : fmt::format("{}-cu{}", project, cuda_major);
}

std::string wheel_folder(const std::string& project) {
  return "wheels/" + project + "/";
}

std::string project_in(std::string_view wheel_path) {
  return std::string(take_prefix(wheel_path, "wheels/") ? wheel_path.substr(0, wheel_path.find('/')) : "");
}

std::string library_stem(std::string_view file_name) {
  const auto end = file_name.rfind(".so");
  const bool is_library = file_name.starts_with("lib") && end != std::string::npos &&
                          file_name.find_first_not_of("0123456789.", end + 3) == std::string::npos;
  return std::string(file_name.substr(0, is_library ? end : 0));
}

std::vector<LinkedLibrary> libraries_among(const Strings& file_names) {
  const auto rank = [](const std::string& file) { return std::pair(file.ends_with(".so"), file.size()); };
  std::map<std::string, std::string> files;
  for (const auto& name : file_names) {
    const auto stem = library_stem(name);
    if (stem.empty()) {
      continue;
    }
    auto& known = files.try_emplace(stem, name).first->second;
    known = rank(name) < rank(known) ? name : known;
  }
  return map_to(files, [](const auto& entry) { return LinkedLibrary{entry.first, entry.second}; });
}

}  // namespace cudaup
