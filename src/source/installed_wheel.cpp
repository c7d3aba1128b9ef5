#include "source/installed_wheel.hpp"

#include "base/json.hpp"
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

std::optional<std::string> read_record(const Path& path) {
  std::error_code absent;
  const bool is_usable = fs::is_regular_file(path, absent) && fs::file_size(path, absent) <= largest_record &&
                         printable(path.string()) == path.string();
  return is_usable ? os::read_file(path) : std::nullopt;
}

// That of libcublas-dev-12.8.4.1 for libcublas-12.8.4.1-h1_0. Empty where there is none.
std::string conda_record_of_headers(const Path& conda_meta, const std::string& stem) {
  const auto build = stem.rfind('-');
  const auto version = build == std::string::npos ? build : stem.rfind('-', build - 1);
  if (version == std::string::npos) {
    return "";
  }
  const auto found = os::names_starting_with(
      conda_meta, {stem.substr(0, version) + "-dev" + stem.substr(version, build + 1 - version)});
  return found.empty() ? "" : found.front();
}

// As a wheel has them: the headers, and each shared library under its SONAME.
std::vector<InstalledWheel::File> files_in_conda_record(const std::string& record) {
  std::vector<InstalledWheel::File> files;
  try {
    const Json json = parse_json(record);
    const auto& entries = member(member(json, "paths_data"), "paths");
    for (const auto& entry : entries) {
      const auto path = safe_path(entry.at("_path").get<std::string>());
      const std::string name(name_of(path));
      const auto include = ("/" + path).find("/include/");
      const bool is_shared = name.find(".so.") != std::string::npos && parent_of(path).ends_with("lib");
      if (member(entry, "path_type") == "softlink" || (include == std::string::npos && !is_shared)) {
        continue;
      }
      auto soname = name;
      for (const auto& other : is_shared ? entries : Json()) {
        const std::string link(name_of(other.at("_path").get_ref<const std::string&>()));
        soname = soname.starts_with(link + ".") && !link.ends_with(".so") ? link : soname;
      }
      const auto digest = entry.value("sha256_in_prefix", entry.value("sha256", ""));
      files.push_back({path, is_shared ? "lib/" + soname : path.substr(include), Sha256::parse(digest).base64url(),
                       entry.at("size_in_bytes").get<std::uint64_t>()});
    }
  } catch (const std::exception&) {
    return {};  // As with no record, the library comes from elsewhere.
  }
  return files;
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

std::optional<InstalledWheel> InstalledWheel::read(const Path& site_packages, const std::string& stem) {
  const auto conda_meta = site_packages / "conda-meta";
  const bool is_condas = os::status(conda_meta / (stem + ".json")).has_value();
  const auto path = is_condas ? conda_meta / (stem + ".json") : site_packages / (stem + ".dist-info") / "RECORD";
  auto record = read_record(path);
  if (!record) {
    return std::nullopt;
  }
  std::error_code absent;
  InstalledWheel wheel{site_packages,
                       {},
                       is_condas ? files_in_conda_record(*record) : files_in_record(*record),
                       fs::last_write_time(path, absent)};
  if (is_condas) {
    const auto of_headers = read_record(conda_meta / conda_record_of_headers(conda_meta, stem)).value_or("{}");
    append(wheel.files, files_in_conda_record(of_headers));
    *record += of_headers;
    std::ranges::sort(wheel.files, {}, &File::place);
    if (std::ranges::all_of(wheel.files, is_library)) {
      return std::nullopt;
    }
  }
  std::uint64_t size = 1;
  for (const auto& file : wheel.files) {
    size += std::min(file.size, largest_archive);
  }
  wheel.identity = Archive::at(wheel_folder("environment") + stem + ".whl",
                               sha256_of(site_packages.string() + "\n" + *record), std::min(size, largest_archive));
  return wheel;
}

std::optional<InstalledWheel> InstalledWheel::still_installed(const Environment& source) {
  auto stem = name_of(source.file.path);
  take_suffix(stem, ".whl");
  auto wheel = read(source.site_packages, std::string(stem));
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
  return std::ranges::any_of(files, is_library) && std::ranges::all_of(files, is_as_recorded);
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
