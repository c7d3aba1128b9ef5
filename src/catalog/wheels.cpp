#include "catalog/wheels.hpp"

#include "base/safe_path.hpp"
#include "base/url.hpp"
#include "catalog/data.hpp"

namespace cudaup {
namespace {

// name-version[-build]-python-abi-platform.whl
std::optional<WheelLink> read_link(const std::string& href) {
  constexpr std::string_view digest_mark = "#sha256=";
  const auto mark = href.find(digest_mark);
  WheelLink wheel{.link = href.substr(0, mark)};
  wheel.file = percent_decoded(name_of(std::string_view(wheel.link).substr(0, wheel.link.find('?'))));
  const auto parts = split(wheel.file, "-");
  const auto version = parts.size() < 5 ? std::nullopt : Version::try_parse(parts[1].substr(0, parts[1].find(".post")));
  if (mark == std::string::npos || !version || parts.back().starts_with("musl") ||
      parts.back().find("linux") == std::string::npos) {
    return std::nullopt;
  }
  wheel.version = *version;
  for (const auto& [platform, tag] : wheel_facts().platforms) {
    wheel.platform = wheel.file.ends_with("_" + tag + ".whl") ? platform : wheel.platform;
  }
  try {
    safe_name(wheel.file);
    wheel.sha256 = Sha256::parse(href.substr(mark + digest_mark.size()));
  } catch (const Error&) {
    return std::nullopt;  // One odd link does not spoil a page.
  }
  return wheel.platform.empty() ? std::nullopt : std::optional(wheel);
}

}  // namespace

static void from_json(const Json& json, WheelFacts::Row& row) {
  data::Row(json)
      .required("component", row.component)
      .required("project", row.project)
      .optional("plain_from", row.plain_from)
      .optional("version_numbers", row.version_numbers)
      .optional("file_numbers", row.file_numbers)
      .optional("has_stubs", row.has_stubs)
      .optional("pkg_config", row.pkg_config)
      .optional("cmake_package", row.cmake_package)
      .optional("is_the_catalog", row.is_the_catalog)
      .finish();
}

void from_json(const Json& json, WheelFacts& facts) {
  data::Row(json)
      .required("index", facts.index)
      .required("platforms", facts.platforms)
      .required("seldom_linked", facts.seldom_linked)
      .required("without_stub", facts.without_stub)
      .required("libraries", facts.libraries)
      .finish();
}

const WheelFacts& wheel_facts() {
  static const auto facts = data::load<WheelFacts>("manifests/wheels.json");
  return facts;
}

const WheelFacts::Row* WheelFacts::library(std::string_view component) const {
  return find_first(libraries, [&](const Row& row) { return row.component == component; });
}

std::string WheelFacts::Row::project_for(std::uint32_t cuda_major) const {
  return plain_from != 0 && cuda_major >= plain_from ? project : fmt::format("{}-cu{}", project, cuda_major);
}

bool WheelLink::is_version(const Version& wanted, std::size_t numbers) const {
  return version == wanted || (numbers == version.size() && std::is_eq(wanted.compare_to_prefix(version)));
}

std::vector<WheelLink> wheels_on_page(std::string_view html) {
  constexpr std::size_t longest_link = 4 * kibibyte;
  const auto folded = lower(html);
  std::vector<WheelLink> wheels;
  for (auto at = folded.find("href"); at != std::string::npos; at = folded.find("href", at + 1)) {
    auto value = html.substr(at + 4, longest_link);
    value.remove_prefix(std::min(value.find_first_not_of(" =\"'"), value.size()));
    const auto href = std::string(value.substr(0, value.find_first_of("\"'> \t\r\n")));
    if (auto wheel = read_link(replace_all(replace_all(href, "&amp;", "&"), "&#43;", "+"))) {
      wheels.push_back(std::move(*wheel));
    }
  }
  std::ranges::sort(wheels, [](const WheelLink& a, const WheelLink& b) {
    return std::tie(a.version, a.file) < std::tie(b.version, b.file);
  });
  return wheels;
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
