#include "request/infer/python_places.hpp"

#include "base/error.hpp"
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

// A line of a .pth file is a folder, or code. Of code, only the call with which uv lays one environment over another is
// read.
void add_with_pth_files(const Path& folder, std::vector<Path>& found) {
  constexpr std::size_t most_folders = 200;
  if (contains(found, folder) || found.size() >= most_folders) {
    return;
  }
  found.push_back(folder);
  Strings files;
  for (const auto& entry : os::readable_entries(folder)) {
    if (entry.name.ends_with(".pth")) {
      files.push_back(entry.name);
    }
  }
  std::ranges::sort(files);
  for (const auto& file : files) {
    for (const auto& line : split(read_metadata(folder / file), "\r\n")) {
      if (!line.starts_with("import") && is_folder_here(folder / line)) {
        add_once(found, fs::canonical(folder / line));
      }
      const auto pieces = line.starts_with("import") ? split(line, "\"'") : Strings{};
      for (std::size_t i = 1; i < pieces.size(); ++i) {
        if (pieces[i - 1].ends_with("addsitedir(") && is_folder_here(pieces[i])) {
          add_with_pth_files(fs::canonical(pieces[i]), found);
        }
      }
    }
  }
}

std::vector<Path> users_site_packages(const std::string& python, const os::Environment& environment) {
  std::vector<Path> found;
  const auto base = value_of(environment, "PYTHONUSERBASE");
  const auto home = value_of(environment, "HOME");
  if (python.starts_with("python3.") && value_of(environment, "PYTHONNOUSERSITE").empty() && !(base + home).empty()) {
    add_site_packages(base.empty() ? Path(home) / ".local" : Path(base), python, found);
  }
  return found;
}

// `python` is as above, and may be empty.
PythonPlaces environment_in(const Path& root, const os::Environment& environment, std::string python = "") {
  std::vector<Path> own;
  add_site_packages(root, python, own);
  if (python.empty() && !own.empty()) {
    python = own.front().parent_path().filename().string();
  }
  const bool is_isolated = is_venv(root) && lower(venv_setting(root, "include-system-site-packages")) != "true";
  auto sites = is_isolated ? std::vector<Path>{} : users_site_packages(python, environment);
  sites.insert(is_venv(root) ? sites.begin() : sites.end(), own.begin(), own.end());
  if (is_venv(root) && !is_isolated && !own.empty()) {
    add_site_packages(prefix_of(venv_setting(root, "home")), python, sites);
  }

  PythonPlaces places{root, own.empty() ? root : own.front()};
  for (const auto& folder : split(value_of(environment, "PYTHONPATH"), std::string(1, os::list_separator()))) {
    if (is_folder_here(folder) && !contains(sites, fs::canonical(folder))) {
      add_once(places.site_packages, fs::canonical(folder));
    }
  }
  for (const auto& folder : sites) {
    add_with_pth_files(folder, places.site_packages);
  }
  return places;
}

PythonPlaces environment_of(const Path& interpreter, const os::Environment& environment) {
  // A venv's interpreter is a link out of it.
  if (const auto root = prefix_of(interpreter.parent_path()); is_venv(root)) {
    return environment_in(root, environment);
  }
  const auto real = fs::canonical(interpreter);
  const auto python = real.filename().string().starts_with("python3.") ? real.filename().string() : "";
  return environment_in(prefix_of(real.parent_path()), environment, python);
}

// pyenv's shim takes a tenth of a second, so its plain cases are worked out here.
std::optional<Path> interpreter_of_pyenv(const Path& shim, const os::Environment& environment) {
  const auto root = shim.parent_path().parent_path();
  if (!is_folder_here(root / "versions") || !value_of(environment, "PYENV_DIR").empty()) {
    return std::nullopt;
  }
  auto names = value_of(environment, "PYENV_VERSION");
  std::error_code absent;
  for (auto folder = fs::current_path(absent); names.empty() && folder.has_relative_path();
       folder = folder.parent_path()) {
    names = read_metadata(folder / ".python-version");
  }
  const auto versions = split(names.empty() ? read_metadata(root / "version") : names, ": \t\r\n");
  const auto interpreter = versions.empty() ? Path() : root / "versions" / versions.front() / "bin" / shim.filename();
  return fs::exists(interpreter, absent) ? std::optional(interpreter) : std::nullopt;
}

// The interpreter that a version manager's shim would start. -I and -S keep it from running anything of the user's.
Path behind_any_shim(const Path& program, const os::Environment& environment) {
  if (program.parent_path().filename() != "shims") {
    return program;
  }
  if (auto known = interpreter_of_pyenv(program, environment)) {
    return *known;
  }
  constexpr int seconds = 20;
  const auto answer =
      os::capture({program.string(), "-I", "-S", "-c", "import sys; print(sys.executable)"}, environment, seconds);
  const auto lines = split(answer.output, "\r\n");
  if (std::error_code absent; answer.exit_code != 0 || lines.empty() || !fs::exists(lines.back(), absent)) {
    throw Error(Fault::unsatisfiable, os::display(program) + " does not say which Python it starts",
                "name the interpreter or its environment after --for")
        .because(quote(answer.output));
  }
  return lines.back();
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
    return PythonPlaces{path, fs::canonical(path), {fs::canonical(path)}};
  }

  const bool has_interpreter = os::status(path / "bin" / "python3") || os::status(path / "python.exe");
  if (!is_venv(path) && !is_folder_here(path / "conda-meta") && !has_interpreter) {
    return std::nullopt;
  }
  auto places = environment_in(path, environment);
  const bool is_environment = is_venv(path) || is_folder_here(path / "conda-meta") || places.own_site_packages != path;
  return is_environment ? std::optional(std::move(places)) : std::nullopt;
}

std::optional<PythonPlaces> python_of_project(const Path& folder, const os::Environment& environment) {
  for (const auto& name : {value_of(environment, "UV_PROJECT_ENVIRONMENT"), std::string(".venv"),
                           std::string(".pixi/envs/default"), std::string("venv")}) {
    if (!name.empty() && (is_venv(folder / name) || is_folder_here(folder / name / "conda-meta"))) {
      return environment_in(folder / name, environment);
    }
  }
  return std::nullopt;
}

std::optional<PythonPlaces> active_python(const os::Environment& environment) {
  if (const auto root = value_of(environment, "VIRTUAL_ENV"); !root.empty()) {
    return environment_in(os::absolute(root), environment);
  }
  const auto search_path = value_of(environment, "PATH");
  auto interpreter = os::find_program("python", search_path);
  interpreter = interpreter ? interpreter : os::find_program("python3", search_path);
  const auto conda = value_of(environment, "CONDA_PREFIX");
  if (!conda.empty() && !(interpreter && is_venv(prefix_of(interpreter->parent_path())))) {
    return environment_in(os::absolute(conda), environment);
  }
  return interpreter ? std::optional(environment_of(behind_any_shim(*interpreter, environment), environment))
                     : std::nullopt;
}

}  // namespace cudaup
