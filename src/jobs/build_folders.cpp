#include "jobs/build_folders.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "os/files.hpp"
#include "request/infer/python_places.hpp"

namespace cudaup {
namespace {

// A preset's own value, or the first that it inherits.
std::string preset_value(const std::vector<Json>& presets, const std::string& name, const char* key, int depth = 0) {
  constexpr int deepest = 16;
  const auto* preset = find_first(presets, [&](const Json& one) { return member(one, "name") == name; });
  if (preset == nullptr || depth > deepest) {
    return "";
  }
  if (const auto& own = member(*preset, key); own.is_string()) {
    return own.get<std::string>();
  }
  for (const auto& parent : member(*preset, "inherits")) {
    if (auto value = parent.is_string() ? preset_value(presets, parent.get<std::string>(), key, depth + 1) : "";
        !value.empty()) {
      return value;
    }
  }
  return "";
}

// Null where it is missing or damaged, which its own tool will report.
Json json_in(const Path& file) {
  try {
    return parse_json(read_metadata(file));
  } catch (const Error&) {
    return {};
  }
}

std::string folder_of_preset(std::string name, bool is_for_building) {
  std::map<std::string, std::vector<Json>> presets;
  for (const char* file : {"CMakeUserPresets.json", "CMakePresets.json"}) {
    const Json document = json_in(file);
    for (const char* kind : {"buildPresets", "configurePresets"}) {
      std::ranges::copy(member(document, kind), std::back_inserter(presets[kind]));
    }
  }
  name = is_for_building ? preset_value(presets["buildPresets"], name, "configurePreset") : name;
  const auto folder = preset_value(presets["configurePresets"], name, "binaryDir");
  return replace_all(replace_all(folder, "${sourceDir}", "."), "${presetName}", name);
}

// The folder that one build tool's command goes on working in. Empty for any other command, and for one that starts
// the folder afresh.
std::string build_folder_of(const Strings& command) {
  const auto program = lower(Path(command.front()).stem().string());
  if (!contains(Strings{"cmake", "ninja", "make", "meson"}, program)) {
    return "";
  }
  std::string folder;
  std::string preset;
  for (std::size_t i = 1; i < command.size(); ++i) {
    std::string_view word = command[i];
    const auto next = i + 1 < command.size() ? command[i + 1] : "";
    if (matches_any(word, {"--fresh", "--wipe", "-E", "-P", "--version", "*CMAKE_CUDA_COMPILER*"})) {
      return "";
    }
    if (take_prefix(word, "--preset")) {
      preset = take_prefix(word, "=") ? std::string(word) : next;
    } else if (word == "--build" && !next.starts_with('-')) {
      folder = next;
    } else if (take_prefix(word, program == "cmake" ? "-B" : "-C")) {
      folder = word.empty() ? next : std::string(word);
    }
  }
  if (folder.empty() && !preset.empty()) {
    return folder_of_preset(preset, contains(command, "--build"));
  }
  return folder.empty() ? "." : folder;
}

// For `sh -c`, that of the script's first command: what the later ones find depends on it.
std::string first_build_folder_of(const Strings& command) {
  if (command.size() < 3 || !contains(Strings{"sh", "bash", "zsh"}, Path(command[0]).stem().string()) ||
      !matches_glob(command[1], "-*c")) {
    return build_folder_of(command);
  }
  const auto commands = split(command[2], ";&|\n");
  const auto words = commands.empty() ? Strings{} : split(commands.front(), " \t\"'");
  return words.empty() ? "" : build_folder_of(words);
}

// A path in the toolkit that the folder was configured with, with its links followed.
struct Configured {
  Path path;
  std::string way_to_start_afresh;
};

std::vector<Configured> toolkit_paths_of(const Path& folder) {
  std::vector<Configured> found;
  const auto add = [&](const Path& path, bool is_compiler, const std::string& command) {
    std::error_code absent;
    const auto real = fs::weakly_canonical(path, absent);
    // ccache's link and its like start whichever nvcc is on PATH.
    if (path.is_absolute() && (!is_compiler || real.stem() == "nvcc")) {
      found.push_back({real, command + shell_word(os::display(folder))});
    }
  };
  for (const auto& line : split(read_metadata(folder / "CMakeCache.txt"), "\r\n")) {
    const auto key = line.substr(0, line.find(':'));
    if (key == "CMAKE_CUDA_COMPILER" || key == "CUDAToolkit_BIN_DIR" || key == "CUDA_TOOLKIT_ROOT_DIR") {
      add(line.substr(line.find('=') + 1), key == "CMAKE_CUDA_COMPILER", "cmake --fresh -B ");
    }
  }
  if (os::status(folder / "meson-info")) {
    for (const auto& word : split(read_metadata(folder / "build.ninja"), " \r\n")) {
      if (found.empty() && word.ends_with("/bin/nvcc")) {
        add(word, true, "meson setup --wipe ");
      }
    }
  }
  return found;
}

}  // namespace

std::optional<Path> configured_toolkit(const Strings& command) {
  const auto folder = first_build_folder_of(command);
  const auto paths = folder.empty() ? std::vector<Configured>{} : toolkit_paths_of(folder);
  if (paths.empty()) {
    return std::nullopt;
  }
  auto root = paths.front().path;
  root = root.stem() == "nvcc" ? root.parent_path() : root;
  return root.filename() == "bin" ? root.parent_path() : root;
}

std::optional<Error> other_toolkit_of_build_folder(const Path& folder, const Path& root) {
  for (const auto& [path, way_to_start_afresh] : toolkit_paths_of(folder)) {
    if (std::error_code absent; !os::is_within(path, fs::weakly_canonical(root, absent))) {
      return Error(Fault::input,
                   fmt::format("{} was configured with another toolkit, and keeps it: {}", os::display(folder),
                               os::display(path)),
                   way_to_start_afresh);
    }
  }
  return std::nullopt;
}

void require_build_folder_fits(const Strings& command, const Path& root) {
  const auto folder = first_build_folder_of(command);
  if (auto error = folder.empty() ? std::nullopt : other_toolkit_of_build_folder(folder, root)) {
    error->hint = "configure it again under `cudaup run`: " + error->hint;
    throw Error(*error);
  }
}

}  // namespace cudaup
