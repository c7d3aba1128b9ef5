#include "host/machine.hpp"

#include "catalog/system.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

bool is_like_this_machine(const Platform& platform) {
  return platform.system == os::system_name() && platform.processor == os::processor_name();
}

}  // namespace

const Platform* own_platform() {
  return find_first(platforms(), is_like_this_machine);
}

const std::string& native_platform() {
  static const std::string name = [] {
    const auto firmware = os::board_name();
    if (const auto* board =
            find_first(boards(), [&](const Board& b) { return firmware.find(b.firmware) != std::string::npos; })) {
      return board->name;
    }
    const auto* platform = own_platform();
    return platform != nullptr ? platform->name : os::system_name() + "-" + os::processor_name();
  }();
  return name;
}

bool runs_here(const std::string& platform) {
  return platform == native_platform() || std::ranges::any_of(platforms(), [&](const Platform& known) {
           return known.name == platform && is_like_this_machine(known);
         });
}

std::vector<Path> usual_toolkit_places(const os::Environment& environment) {
  std::vector<Path> places;
  const auto add = [&](const Path& place) {
    std::error_code absent;
    if (const auto real = fs::canonical(place, absent); place.is_absolute() && !absent) {
      add_once(places, real);
    }
  };
  const auto add_matches = [&](const Path& pattern) {
    const auto glob = pattern.filename().string();
    auto names = contains(glob, '*') ? os::list_folder(pattern.parent_path()) : Strings{glob};
    std::ranges::reverse(names);
    for (const auto& name : names) {
      if (matches_glob(name, glob)) {
        add(pattern.parent_path() / name);
      }
    }
  };
  const auto& facts = system_facts();
  for (const auto& name : facts.toolkit_variables) {
    add(value_of(environment, name));
  }
  if (const auto nvcc = os::find_program("nvcc", value_of(environment, "PATH"))) {
    add(fs::canonical(*nvcc).parent_path().parent_path());
  }
  const Path programs = value_of(environment, "PROGRAMFILES");
  for (const auto& pattern : programs.empty() ? facts.toolkit_folders : facts.toolkit_folders_in_program_files) {
    add_matches(programs / pattern);
  }

  return places;
}

}  // namespace cudaup
