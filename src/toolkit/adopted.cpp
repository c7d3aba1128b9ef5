#include "toolkit/adopted.hpp"

#include <fmt/format.h>

#include <array>

#include "catalog/components.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

// The word after `marker` near the start of a text file.
std::string word_after(const Path& path, std::string_view marker) {
  const auto file = os::File::open_if_present(path);
  std::array<char, 32 * kibibyte> buffer{};
  const std::string_view text(buffer.data(), file ? file->read_at(0, buffer) : 0);
  const auto at = text.find(marker);
  const auto words = at == std::string_view::npos ? Strings{} : split(text.substr(at + marker.size(), 40), " \t\r\n");
  return words.empty() ? "" : words.front();
}

std::optional<Version> release_of(const Path& root) {
  std::optional<Version> release;
  if (const auto text = os::read_file(root / "version.json", mebibyte)) {
    const Json json = Json::parse(*text, nullptr, false);
    const auto& version = member(member(json, "cuda"), "version");
    release = Version::try_parse(version.is_string() ? version.get<std::string>() : "");
  }
  release = release ? release : Version::try_parse(word_after(root / "version.txt", "CUDA Version"));
  if (const auto number =
          release ? std::nullopt : parse_number(word_after(root / "include/cuda.h", "#define CUDA_VERSION"))) {
    return Version::parse(fmt::format("{}.{}", *number / 1000, *number % 1000 / 10));
  }
  // Some give a build number or a date in place of the update.
  return release && (*release)[2] > 20 ? Version::parse(release->series()) : release;
}

Path record_of(const Home& home, const std::string& name) {
  return home.adopted() / (name + ".json");
}

}  // namespace

std::optional<Toolkit> describe_foreign(const Path& root, const std::string& platform) {
  const auto release = release_of(root);
  if (!release) {
    return std::nullopt;
  }
  Toolkit toolkit{{.selection = {.release = *release, .platform = platform}}, "local", root, true};
  auto& offered = toolkit.selection.offered[platform];
  for (const auto& info : component_facts().components) {
    if (!info.cuda.holds(*release) || !info.platforms.allows(platform_named(platform))) {
      continue;
    }
    // What has no telltale file is small, and comes with the rest.
    offered.push_back(info.name);
    if (info.telltales.empty() ||
        std::ranges::any_of(info.telltales, [&](const std::string& path) { return fs::exists(root / path); })) {
      toolkit.selection.components.push_back({.name = info.name,
                                              .version = release->text(),
                                              .platform = platform,
                                              .manifest = {toolkit_product, release->text()}});
      toolkit.selection.components.back().add_part({Redist{}, Contents::everything()});
    }
  }
  return toolkit;
}

Toolkit adopt(const Home& home, Toolkit toolkit) {
  const auto path = os::display(toolkit.root);
  for (const auto& name : adopted_names(home)) {
    if (const auto known = open_adopted(home, name); known && fs::equivalent(known->root, toolkit.root)) {
      return *known;
    }
  }
  toolkit.name = toolkit.selection.release.text() + "-adopted";
  if (fs::exists(record_of(home, toolkit.name))) {
    toolkit.name += "-" + fingerprint(path).substr(0, 4);
  }
  os::replace_file(record_of(home, toolkit.name),
                   pretty({{"format", stored_format}, {"path", path}, {"platform", toolkit.selection.platform}}));
  home.note_change();
  return toolkit;
}

void forget_adopted(const Home& home, const std::string& name) {
  os::remove_all(record_of(home, name));
  home.note_change();
}

Strings adopted_names(const Home& home) {
  Strings names;
  for (const auto& file : os::list_folder(home.adopted())) {
    if (std::string_view name = file; take_suffix(name, ".json")) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::optional<Toolkit> open_adopted(const Home& home, const std::string& name) {
  const auto text = os::read_file(record_of(home, name));
  if (!text) {
    return std::nullopt;
  }
  auto toolkit = read_json(*text, os::display(record_of(home, name)), Fault::other, [](const Json& json) {
    check_format(json);
    return describe_foreign(json.at("path").get<std::string>(), json.at("platform").get<std::string>());
  });
  if (toolkit) {
    toolkit->name = name;
  }
  return toolkit;
}

}  // namespace cudaup
