#include "toolkit/installed.hpp"

#include "os/filesystem.hpp"
#include "toolkit/adopted.hpp"

namespace cudaup {
namespace {

template <class Open>
std::optional<Toolkit> unless_damaged(const Open& open) {
  try {
    return open();
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {
      throw;
    }
    return std::nullopt;
  }
}

}  // namespace

Strings toolkit_names(const Home& home) {
  auto names = os::list_folder(home.toolkits());
  append(names, adopted_names(home));
  std::erase_if(names, [](const std::string& name) { return !release_in_name(name); });
  std::ranges::stable_sort(names, std::greater(), release_in_name);
  return names;
}

Strings toolkit_names(const Home& home, const Spec& spec) {
  auto names = toolkit_names(home);
  std::erase_if(names, [&](const std::string& name) { return !is_meant(spec, name, release_in_name(name).value()); });
  return names;
}

std::optional<Toolkit> toolkit_named(const Home& home, const std::string& name) {
  auto toolkit = Toolkit::open(home.toolkits() / name);
  return toolkit ? toolkit : open_adopted(home, name);
}

std::vector<Toolkit> toolkits_within(const Home& home, const VersionRange& releases) {
  std::vector<Toolkit> toolkits;
  for (const auto& name : toolkit_names(home, releases)) {
    if (auto toolkit = unless_damaged([&] { return toolkit_named(home, name); })) {
      toolkits.push_back(std::move(*toolkit));
    }
  }
  return toolkits;
}

std::vector<Toolkit> installed_toolkits(const Home& home, Reporter& reporter) {
  std::vector<Toolkit> toolkits;
  for (const auto& name : toolkit_names(home)) {
    try {
      if (auto toolkit = toolkit_named(home, name)) {
        toolkits.push_back(std::move(*toolkit));
      }
    } catch (const Error& error) {
      reporter.warn(error.summary() + "; " + error.hint);
    }
  }
  return toolkits;
}

std::optional<Toolkit> open_if_sound(const Path& root) {
  return unless_damaged([&] { return Toolkit::open(root); });
}

}  // namespace cudaup
