#include "resolve/spec.hpp"

#include "base/overloaded.hpp"

namespace cudaup {
namespace {

// A release, then a key, a platform or "adopted".
bool is_toolkit_name(std::string_view text) {
  constexpr std::size_t key_size = 10;
  const auto release = release_in_name(text);
  if (!release || release->size() < 2 || !take_prefix(text, release->text() + "-") ||
      text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string_view::npos) {
    return false;
  }
  const bool is_key = text.size() == key_size && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
  return is_key || text.starts_with("adopted") || text.starts_with("linux-") || text.starts_with("windows-");
}

}  // namespace

Spec parse_spec(std::string_view text) {
  const auto folded = lower(trim(text));
  if (folded == "local") {
    return SystemToolkit{};
  }
  if (is_toolkit_name(folded)) {
    return ToolkitName{folded};
  }
  return VersionRange::parse(text);
}

std::string spec_text(const Spec& spec) {
  return std::visit(Overloaded{[](const VersionRange& range) { return range.text(); },
                               [](const SystemToolkit&) { return std::string("local"); },
                               [](const ToolkitName& toolkit) { return toolkit.name; }},
                    spec);
}

std::optional<Version> release_in_name(std::string_view name) {
  return Version::try_parse(name.substr(0, name.find('-')));
}

bool is_meant(const Spec& spec, const std::string& name, const Version& release) {
  return std::visit(Overloaded{[&](const VersionRange& range) { return range.holds(release); },
                               [](const SystemToolkit&) { return false; },
                               [&](const ToolkitName& toolkit) { return toolkit.name == name; }},
                    spec);
}

}  // namespace cudaup
