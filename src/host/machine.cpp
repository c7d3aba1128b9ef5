#include "host/machine.hpp"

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
  return platform == native_platform() ||
         any(platforms(), [&](const Platform& known) { return known.name == platform && is_like_this_machine(known); });
}

std::vector<Path> usual_toolkit_places(const os::Environment& environment) {
  std::vector<Path> places;
  const auto add = [&](const Path& place) {
    std::error_code absent;
    if (const auto real = fs::canonical(place, absent); place.is_absolute() && !absent) {
      add_once(places, real);
    }
  };
  const auto add_versions = [&](const Path& folder, std::string_view glob) {
    const auto names = os::list_folder(folder);
    std::for_each(names.rbegin(), names.rend(), [&](const std::string& name) {
      if (matches_glob(name, glob)) {
        add(folder / name);
      }
    });
  };
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}) {
    add(value_of(environment, name));
  }
  if (const auto nvcc = os::find_program("nvcc", value_of(environment, "PATH"))) {
    add(fs::canonical(*nvcc).parent_path().parent_path());
  }
  if (const Path programs = value_of(environment, "PROGRAMFILES"); !programs.empty()) {
    add_versions(programs / "NVIDIA GPU Computing Toolkit" / "CUDA", "v*");
    return places;
  }
  for (const char* place : {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"}) {
    add(place);
  }
  add_versions("/usr/local", "cuda-*");
  add_versions("/opt", "cuda-*");
  return places;
}

std::string value_of(const os::Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

}  // namespace cudaup
