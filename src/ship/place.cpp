#include "ship/place.hpp"

#include "binary/library_search.hpp"
#include "catalog/shipping.hpp"
#include "os/files.hpp"
#include "request/infer/python_places.hpp"
#include "toolkit/loaded_libraries.hpp"

namespace cudaup {
namespace {

// NVIDIA's wheels keep their libraries at most this far below site-packages/nvidia.
void add_wheel_folders(const Path& folder, int depth, std::vector<Path>& found) {
  for (const auto& entry : depth > 0 ? os::readable_entries(folder) : std::vector<os::FolderEntry>{}) {
    if (entry.type == os::Status::Type::folder && entry.name != "include") {
      found.push_back(folder / entry.name);
      add_wheel_folders(folder / entry.name, depth - 1, found);
    }
  }
}

bool lies_in_a_build_folder(const Path& path) {
  const auto& facts = shipping_facts();
  for (auto folder = path; folder.has_relative_path(); folder = folder.parent_path()) {
    const auto is_there = [&](const std::string& mark) {
      std::error_code absent;
      return fs::exists(folder / mark, absent);
    };
    if (matches_any(folder.filename().string(), facts.build_folders) ||
        std::ranges::any_of(facts.build_folder_marks, is_there)) {
      return true;
    }
  }
  return false;
}

}  // namespace

ShipmentPlace ShipmentPlace::nowhere() {
  return {.site_packages = "/environment/lib/python3/site-packages"};
}

ShipmentPlace ShipmentPlace::in_prefix(const Path& prefix) {
  if (std::error_code absent; !fs::is_directory(prefix, absent)) {
    throw Error(Fault::input, "there is no folder " + os::display(prefix),
                "make one with `cudaup install --for PROGRAM --prefix DIR`, or name another");
  }
  auto place = nowhere();
  place.prefix = prefix;
  return place;
}

ShipmentPlace ShipmentPlace::in_environment(const std::string& typed) {
  const auto path = os::user_path(typed);
  std::error_code absent;
  auto places = typed == "python" ? active_python(os::environment()) : std::nullopt;
  if (typed != "python" && fs::exists(path, absent)) {
    places = python_at(path, os::environment());
  }
  if (!places || places->site_packages.empty()) {
    throw Error(Fault::input, "--for " + shell_word(typed) + " is not a Python environment",
                "name its folder or its interpreter; for a toolkit or a folder of libraries, use --prefix");
  }
  return {.environment = fs::canonical(places->root), .site_packages = places->site_packages.front()};
}

bool ShipmentPlace::installs(const Shipment& shipment) const {
  return prefix.empty() && (shipment.is_wheel || os::is_within(shipment.files.at(0).path, site_packages));
}

std::vector<Path> ShipmentPlace::search_path(const Shipment& shipment, const Platform& platform) const {
  std::vector<Path> folders;
  if (!prefix.empty()) {
    folders = library_folders(prefix, platform);
    folders.push_back(prefix);
  }
  // conda's Python searches its environment's libraries.
  if (!environment.empty() && os::status(environment / "conda-meta")) {
    folders.push_back(environment / (platform.is_windows() ? "Library/bin" : "lib"));
  }
  if (!environment.empty() && (!installs(shipment) || shipment.adds_dll_directory) &&
      (!shipment.is_wheel || platform.is_windows())) {
    add_wheel_folders(site_packages / "nvidia", 3, folders);
    add_wheel_folders(site_packages / "cutensor", 1, folders);
    std::ranges::sort(folders);
  }
  return folders;
}

std::string ShipmentPlace::objection_to(const std::string& entry, const Shipment& shipment,
                                        const std::optional<Home>& home) const {
  const auto path = Path(entry).lexically_normal();
  const auto holds_it = [&](const Path& folder) { return !folder.empty() && os::is_within(path, folder); };
  if (starts_at_origin(entry) || (!shipment.is_wheel && (holds_it(prefix) || holds_it(environment)))) {
    return "";
  }
  if (!entry.starts_with('/')) {
    return "whichever folder it is started from";
  }
  if ((home && (holds_it(home->toolkits()) || holds_it(home->host_compilers()) || holds_it(home->stable_links()))) ||
      matches_any(entry, {"**/cudaup/toolkits/*", "**/cudaup/compilers/*", "**/cudaup/current/*"})) {
    return "cudaup's home";
  }
  const bool is_the_systems = std::ranges::any_of(shipping_facts().system_folders, holds_it);
  return lies_in_a_build_folder(path) || (shipment.is_wheel && !is_the_systems) ? "a folder of the build" : "";
}

}  // namespace cudaup
