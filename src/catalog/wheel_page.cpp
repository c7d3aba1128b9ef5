#include "catalog/wheel_page.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "base/safe_path.hpp"
#include "base/url.hpp"
#include "catalog/manifest.hpp"
#include "catalog/wheels.hpp"

namespace cudaup {
namespace {

// One odd digest does not spoil a page.
Sha256 digest_or_none(std::string_view hex) {
  try {
    return Sha256::parse(hex);
  } catch (const Error&) {
    return {};
  }
}

std::vector<WheelLink> wheels_in_html(std::string_view html) {
  constexpr std::size_t longest_tag = 4 * kibibyte;
  const auto folded = lower(html);
  std::vector<WheelLink> wheels;
  for (auto at = folded.find("href"); at != std::string::npos; at = folded.find("href", at + 1)) {
    auto value = html.substr(at + 4, longest_tag);
    value.remove_prefix(std::min(value.find_first_not_of(" =\"'"), value.size()));
    const auto href = std::string(value.substr(0, value.find_first_of("\"'> \t\r\n")));
    auto wheel = WheelLink::read(replace_all(replace_all(href, "&amp;", "&"), "&#43;", "+"));
    if (!wheel) {
      continue;
    }
    const auto nearby = std::string_view(folded).substr(at - std::min(at, longest_tag));
    const auto start = nearby.rfind('<', std::min(at, longest_tag));
    const auto tag = nearby.substr(start == std::string_view::npos ? 0 : start, 2 * longest_tag);
    // Up to the next tag, as an attribute such as data-requires-python may hold a bare ">".
    wheel->is_yanked = tag.substr(0, tag.find("<a", 1)).find("data-yanked") != std::string_view::npos;
    wheels.push_back(std::move(*wheel));
  }
  return wheels;
}

std::vector<WheelLink> wheels_in_json(std::string_view text) {
  const Json page = parse_json(text);
  std::vector<WheelLink> wheels;
  for (const auto& file : member(page, "files")) {
    const auto& url = member(file, "url");
    auto wheel = url.is_string() ? WheelLink::read(url.get<std::string>()) : std::nullopt;
    if (!wheel) {
      continue;
    }
    if (const auto& digest = member(member(file, "hashes"), "sha256"); digest.is_string()) {
      wheel->sha256 = digest_or_none(digest.get<std::string>());
    }
    const auto& yanked = member(file, "yanked");
    wheel->is_yanked = yanked.is_string() || yanked == true;
    wheels.push_back(std::move(*wheel));
  }
  return wheels;
}

}  // namespace

// name-version[-build]-python-abi-platform.whl
std::optional<WheelLink> WheelLink::read(const std::string& link) {
  const auto fragment = std::min(link.find('#'), link.size());
  WheelLink wheel{.link = link.substr(0, fragment)};
  wheel.file = percent_decoded(name_of(std::string_view(wheel.link).substr(0, wheel.link.find('?'))));
  const auto parts = split(wheel.file, "-");
  const auto version = parts.size() < 5 ? std::nullopt : Version::try_parse(parts[1].substr(0, parts[1].find(".post")));
  const bool is_for_any = wheel.file.ends_with("-any.whl");
  if (!version || parts.back().starts_with("musl") ||
      (!is_for_any && parts.back().find("linux") == std::string::npos)) {
    return std::nullopt;
  }
  wheel.project = folded_project(parts.front());
  wheel.version = *version;
  // For any other project, such a wheel is only a placeholder.
  const auto is_its_own = [&](const WheelFacts::Row& row) {
    return row.holds == WheelFacts::Holds::headers && row.project == wheel.project;
  };
  if (is_for_any && std::ranges::any_of(wheel_facts().libraries, is_its_own)) {
    wheel.platform = any_platform;
  }
  for (const auto& [platform, tag] : wheel_facts().platforms) {
    if (wheel.file.ends_with("_" + tag + ".whl")) {
      wheel.platform = platform;
    }
  }
  if (auto digest = std::string_view(link).substr(fragment); take_prefix(digest, "#sha256=")) {
    wheel.sha256 = digest_or_none(digest);
  }
  try {
    safe_name(wheel.file);
  } catch (const Error&) {
    return std::nullopt;
  }
  return wheel.platform.empty() ? std::nullopt : std::optional(wheel);
}

bool WheelLink::is_version(const Version& wanted, std::size_t numbers) const {
  return version == wanted || (numbers == version.size() && std::is_eq(wanted.compare_to_prefix(version)));
}

std::vector<WheelLink> wheels_on_page(std::string_view page) {
  auto wheels = trim(page).starts_with('{') ? wheels_in_json(page) : wheels_in_html(page);
  sort_by_preference(wheels);
  return wheels;
}

// The wheel for the oldest glibc is preferred, so that the choice is the same on every machine.
void sort_by_preference(std::vector<WheelLink>& wheels) {
  std::ranges::sort(wheels, [](const WheelLink& a, const WheelLink& b) {
    const auto rank = [](const WheelLink& one, const WheelLink& other) {
      return std::tuple(one.version, !one.is_yanked, !one.sha256.hex().empty(), oldest_glibc_for(other.file), one.file);
    };
    return rank(a, b) < rank(b, a);
  });
}

std::string page_of_wheels(const std::string& project, const std::vector<WheelLink>& wheels) {
  std::string page = "<!DOCTYPE html>\n<title>" + project + "</title>\n";
  for (const auto& wheel : wheels) {
    const auto digest = wheel.sha256.hex().empty() ? "" : "#sha256=" + wheel.sha256.hex();
    page += fmt::format("<a href=\"{0}{1}\"{2}>{0}</a><br>\n", wheel.file, digest,
                        wheel.is_yanked ? " data-yanked=\"\"" : "");
  }
  return page;
}

Version oldest_glibc_for(std::string_view wheel_file) {
  static const std::map<std::string, std::string> legacy_tags{
      {"manylinux1", "2.5"}, {"manylinux2010", "2.12"}, {"manylinux2014", "2.17"}};
  std::vector<Version> versions;
  for (const auto& tag : split(wheel_file.substr(wheel_file.rfind('-') + 1), ".")) {
    const auto words = split(tag + "_?_?", "_");
    const auto text = words[0] == "manylinux" ? words[1] + "." + words[2] : value_of(legacy_tags, words[0]);
    if (auto version = Version::try_parse(text)) {
      versions.push_back(std::move(*version));
    }
  }
  return versions.empty() ? Version{} : std::ranges::min(versions);
}

std::string folded_project(std::string_view name) {
  return join(split(lower(name), "-_."), "-");
}

}  // namespace cudaup
