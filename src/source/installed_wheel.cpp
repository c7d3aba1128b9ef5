#include "source/installed_wheel.hpp"

#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "os/files.hpp"
#include "unpack/wheel_paths.hpp"

namespace cudaup {
namespace {

constexpr std::size_t largest_record = 4 * mebibyte;

bool has_recorded_digest(const Path& path, const InstalledWheel::File& file) {
  const auto opened = os::File::open_if_present(path);
  return opened && os::sha256_of_file(*opened).base64url() == file.digest;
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
  InstalledWheel wheel{site_packages, {}, files_in_record(record), fs::last_write_time(path, absent)};
  std::uint64_t size = 1;
  for (const auto& file : wheel.files) {
    size += std::min(file.size, largest_archive);
  }
  const auto name = dist_info.substr(0, dist_info.rfind(".dist-info"));
  wheel.identity = Archive::at(wheel_folder("environment") + name + ".whl",
                               sha256_of(site_packages.string() + "\n" + record), std::min(size, largest_archive));
  return wheel;
}

std::optional<InstalledWheel> InstalledWheel::still_installed(const Environment& source) {
  auto dist_info = name_of(source.file.path);
  take_suffix(dist_info, ".whl");
  auto wheel = read(source.site_packages, std::string(dist_info) + ".dist-info");
  return wheel && wheel->identity.sha256 == source.file.sha256 ? wheel : std::nullopt;
}

bool InstalledWheel::seems_intact() const {
  constexpr std::uint64_t largest_to_digest = 16 * mebibyte;
  const auto is_as_recorded = [&](const File& file) {
    const auto path = site_packages / file.path;
    std::error_code absent;
    if (fs::file_size(path, absent) != file.size) {
      return false;
    }
    return file.size > largest_to_digest || fs::last_write_time(path, absent) < recorded_at ||
           has_recorded_digest(path, file);
  };
  return std::ranges::any_of(files, [](const File& file) { return file.place.starts_with("lib/"); }) &&
         std::ranges::all_of(files, is_as_recorded);
}

Strings InstalledWheel::changed_files() const {
  Strings changed;
  for (const auto& file : files) {
    if (const auto path = site_packages / file.path; !has_recorded_digest(path, file)) {
      changed.push_back(path.string());
    }
  }
  return changed;
}

bool has_outlived_a_wheel(const Selection& selection) {
  return std::ranges::any_of(selection.components, [](const Component& component) {
    const auto* source = component.source<Environment>();
    return source != nullptr && !InstalledWheel::still_installed(*source);
  });
}

}  // namespace cudaup
