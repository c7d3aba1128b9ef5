#include "request/infer/python_places.hpp"

#include "os/files.hpp"

namespace cudaup {
namespace {

bool is_folder_here(const Path& path) {
  std::error_code unreadable;
  return fs::is_directory(path, unreadable);
}

bool is_interpreter_name(const Path& path) {
  const auto name = lower(path.filename().string());
  return name == "python" || name == "python.exe" || name == "pythonw.exe" ||
         (name.starts_with("python3") && name.find_first_not_of("0123456789.t", 7) == std::string::npos) ||
         name == "python3.exe";
}

std::string venv_setting(const Path& root, const std::string& key) {
  for (const auto& line : split(read_metadata(root / "pyvenv.cfg"), "\r\n")) {
    if (const auto equals = line.find('='); equals != std::string::npos && trim(line.substr(0, equals)) == key) {
      return std::string(trim(line.substr(equals + 1)));
    }
  }
  return "";
}

// `python` is the name of one version's folder, such as "python3.12", where a prefix may have several.
void add_site_packages(const Path& prefix, const std::string& python, std::vector<Path>& found) {
  std::vector<Path> folders{prefix / "Lib" / "site-packages"};
  for (const char* lib : {"local/lib", "local/lib64", "lib", "lib64"}) {
    for (const auto& name : is_folder_here(prefix / lib) ? os::list_folder(prefix / lib) : Strings{}) {
      if (name == "python3" || (python.empty() ? name.starts_with("python3.") : name == python)) {
        append(folders, {prefix / lib / name / "site-packages", prefix / lib / name / "dist-packages"});
      }
    }
  }
  for (const auto& folder : folders) {
    if (is_folder_here(folder)) {
      add_once(found, fs::canonical(folder));
    }
  }
}

Path prefix_of(const Path& program_folder) {
  const auto name = lower(program_folder.filename().string());
  return name == "bin" || name == "scripts" ? program_folder.parent_path() : program_folder;
}

bool is_venv(const Path& root) {
  return os::status(root / "pyvenv.cfg").has_value();
}

PythonPlaces environment_in(const Path& root) {
  PythonPlaces places{root};
  add_site_packages(root, "", places.site_packages);
  if (!places.site_packages.empty() && lower(venv_setting(root, "include-system-site-packages")) == "true") {
    const auto python = places.site_packages.front().parent_path().filename().string();
    add_site_packages(prefix_of(venv_setting(root, "home")), python, places.site_packages);
  }
  return places;
}

PythonPlaces environment_of(const Path& interpreter, const os::Environment& environment) {
  // A venv's interpreter is a link out of it.
  if (const auto root = prefix_of(interpreter.parent_path()); is_venv(root)) {
    return environment_in(root);
  }
  const auto real = fs::canonical(interpreter);
  const auto python = real.filename().string().starts_with("python3.") ? real.filename().string() : "";
  PythonPlaces places{prefix_of(real.parent_path())};
  if (const auto home = value_of(environment, "HOME"); !home.empty() && !python.empty()) {
    add_site_packages(Path(home) / ".local", python, places.site_packages);
  }
  add_site_packages(places.root, python, places.site_packages);
  return places;
}

}  // namespace

std::string read_metadata(const Path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && fs::file_size(path, absent) <= 4 * mebibyte
             ? os::read_file(path).value_or("")
             : "";
}

std::optional<PythonPlaces> python_at(const Path& path, const os::Environment& environment) {
  if (!is_folder_here(path)) {
    return is_interpreter_name(path) ? std::optional(environment_of(path, environment)) : std::nullopt;
  }
  if (path.filename().string().ends_with("-packages")) {
    return PythonPlaces{path, {fs::canonical(path)}};
  }
  auto places = environment_in(path);
  const bool has_interpreter = os::status(path / "bin" / "python3") || os::status(path / "python.exe");
  const bool is_environment =
      is_venv(path) || is_folder_here(path / "conda-meta") || (has_interpreter && !places.site_packages.empty());
  return is_environment ? std::optional(std::move(places)) : std::nullopt;
}

std::optional<PythonPlaces> active_python(const os::Environment& environment) {
  if (const auto root = value_of(environment, "VIRTUAL_ENV"); !root.empty()) {
    return environment_in(os::absolute(root));
  }
  const auto search_path = value_of(environment, "PATH");
  auto interpreter = os::find_program("python", search_path);
  interpreter = interpreter ? interpreter : os::find_program("python3", search_path);
  const auto conda = value_of(environment, "CONDA_PREFIX");
  if (!conda.empty() && !(interpreter && is_venv(prefix_of(interpreter->parent_path())))) {
    return environment_in(os::absolute(conda));
  }
  return interpreter ? std::optional(environment_of(*interpreter, environment)) : std::nullopt;
}

}  // namespace cudaup
