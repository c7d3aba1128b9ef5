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

std::optional<Toolkit> open_in(const Home& one, const std::string& name, const Home& users) {
  auto toolkit = Toolkit::open(one.toolkits() / name);
  toolkit = toolkit ? std::move(toolkit) : open_adopted(one, name);
  if (toolkit) {
    toolkit->in_site_home = one.root() != users.root();
  }
  return toolkit;
}

template <class Attempt>
std::vector<Toolkit> gather(const Home& home, const VersionRange& releases, const Attempt& attempt) {
  std::vector<Toolkit> toolkits;
  for (const auto& one : home.with_sites()) {
    for (const auto& name : toolkit_names(one, releases)) {
      if (auto toolkit = attempt([&] { return open_in(one, name, home); })) {
        toolkits.push_back(std::move(*toolkit));
      }
    }
  }
  std::ranges::stable_sort(toolkits, std::greater(),
                           [](const Toolkit& toolkit) { return release_in_name(toolkit.name); });
  return toolkits;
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
  for (const auto& one : home.with_sites()) {
    if (auto toolkit = open_in(one, name, home)) {
      return toolkit;
    }
  }
  return std::nullopt;
}

std::vector<Toolkit> toolkits_within(const Home& home, const VersionRange& releases) {
  return gather(home, releases, [](const auto& open) { return unless_damaged(open); });
}

std::vector<Toolkit> installed_toolkits(const Home& home, Reporter& reporter) {
  return gather(home, {}, [&](const auto& open) -> std::optional<Toolkit> {
    try {
      return open();
    } catch (const Error& error) {
      reporter.warn(error.summary() + "; " + error.hint);
      return std::nullopt;
    }
  });
}

std::optional<Toolkit> open_if_sound(const Path& root) {
  return unless_damaged([&] { return Toolkit::open(root); });
}

}  // namespace cudaup
