#include "store/environment_wheel.hpp"

#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "os/files.hpp"
#include "unpack/wheel_paths.hpp"

namespace cudaup {
namespace {

constexpr std::size_t largest_record = 4 * mebibyte;

std::optional<InstalledWheel> current_wheel_of(const Component& component) {
  auto dist_info = name_of(component.carrier().path);
  take_suffix(dist_info, ".whl");
  auto wheel = InstalledWheel::read(component.environment, std::string(dist_info) + ".dist-info");
  return wheel && wheel->identity.sha256 == component.carrier().sha256 ? wheel : std::nullopt;
}

}  // namespace

std::vector<InstalledWheel::File> InstalledWheel::files_in_record(std::string_view record) {
  std::vector<File> files;
  WheelPaths paths;
  for (const auto& line : split(record, "\r\n")) {
    const auto fields = split_exactly(line, ',');
    std::string_view digest = fields.size() == 3 ? std::string_view(fields[1]) : "";
    try {
      // Scripts and the like lie outside, and have no place in a toolkit.
      const auto path = fields[0].starts_with("..") ? "" : safe_path(fields[0]);
      if (auto place = paths.place(path); !place.empty() && take_prefix(digest, "sha256=")) {
        files.push_back({path, std::move(place), std::string(digest), parse_number(fields[2]).value_or(0)});
      }
    } catch (const Error&) {
      return {};
    }
  }
  std::ranges::sort(files, {}, &File::place);
  return files;
}

std::optional<InstalledWheel> InstalledWheel::read(const Path& site_packages, const std::string& dist_info) {
  const auto path = site_packages / dist_info / "RECORD";
  std::error_code absent;
  if (!fs::is_regular_file(path, absent) || fs::file_size(path, absent) > largest_record ||
      printable(path.string()) != path.string()) {
    return std::nullopt;
  }
  const auto record = os::read_file(path).value_or("");
  InstalledWheel wheel{site_packages, {}, files_in_record(record)};
  std::uint64_t size = 1;
  for (const auto& file : wheel.files) {
    size += std::min(file.size, largest_archive);
  }
  const auto name = dist_info.substr(0, dist_info.rfind(".dist-info"));
  wheel.identity = Archive::at(wheel_folder("environment") + name + ".whl",
                               sha256_of(site_packages.string() + "\n" + record), std::min(size, largest_archive));
  return wheel;
}

bool InstalledWheel::is_intact(Check check) const {
  constexpr std::uint64_t largest_to_digest = 16 * mebibyte;
  const auto is_as_recorded = [&](const File& file) {
    const auto path = site_packages / file.path;
    if (std::error_code absent; fs::file_size(path, absent) != file.size) {
      return false;
    }
    return check == Check::sizes || file.size > largest_to_digest ||
           sha256_of(os::read_file(path).value_or("")).base64url() == file.digest;
  };
  return std::ranges::any_of(files, [](const File& file) { return file.place.starts_with("lib/"); }) &&
         std::ranges::all_of(files, is_as_recorded);
}

std::vector<Component> take_out_stale(Selection& selection) {
  std::vector<Component> stale;
  std::erase_if(selection.components, [&](const Component& component) {
    const bool is_stale = component.is_from_environment() && !current_wheel_of(component);
    if (is_stale) {
      stale.push_back(component);
    }
    return is_stale;
  });
  return stale;
}

StoreEntry entry_in_environment(const Component& component) {
  const auto wheel = current_wheel_of(component);
  if (!wheel) {
    throw Error(Fault::integrity, component.environment + " no longer has this " + component.name,
                "install the toolkit again, with --for");
  }
  const auto as_link = [&](const InstalledWheel::File& file) {
    return FileRecord{.path = file.place, .link = (wheel->site_packages / file.path).string()};
  };
  return {wheel->site_packages, map_to(wheel->files, as_link), std::vector<Stamp>(wheel->files.size())};
}

}  // namespace cudaup
