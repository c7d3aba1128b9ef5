#include "jobs/build_folders.hpp"

#include <fmt/format.h>

#include "os/files.hpp"
#include "request/infer/python_places.hpp"

namespace cudaup {
namespace {

// The folders that the command works in.
Strings build_folders_of(const Strings& command) {
  const auto program = lower(Path(command.front()).stem().string());
  if (program != "cmake" && program != "ninja" && program != "make") {
    return {};
  }
  Strings folders;
  for (std::size_t i = 1; i < command.size(); ++i) {
    std::string_view word = command[i];
    if (word == "--fresh" || word == "-E" || matches_any(word, {"*CMAKE_CUDA_COMPILER*", "--preset*"})) {
      return {};
    }
    const auto* option = program == "cmake" ? "-B" : "-C";
    if ((word == option || word == "--build") && i + 1 < command.size()) {
      folders.push_back(command[i + 1]);
    } else if (take_prefix(word, option)) {
      folders.emplace_back(word);
    }
  }
  return folders.empty() ? Strings{"."} : folders;
}

}  // namespace

std::optional<Error> other_toolkit_of_build_folder(const Path& folder, const Path& root) {
  for (const auto& line : split(read_metadata(folder / "CMakeCache.txt"), "\r\n")) {
    const auto key = line.substr(0, line.find(':'));
    if (key != "CMAKE_CUDA_COMPILER" && key != "CUDAToolkit_BIN_DIR" && key != "CUDA_TOOLKIT_ROOT_DIR") {
      continue;
    }
    const Path path = line.substr(line.find('=') + 1);
    std::error_code absent;
    // ccache's link and its like start whichever nvcc is on PATH.
    const auto real = fs::weakly_canonical(path, absent);
    const bool is_a_wrapper = key == "CMAKE_CUDA_COMPILER" && real.stem() != "nvcc";
    if (path.is_absolute() && !is_a_wrapper && !os::is_within(real, fs::weakly_canonical(root, absent))) {
      return Error(Fault::input,
                   fmt::format("{} was configured with another toolkit, and keeps it: {}", os::display(folder),
                               os::display(path)),
                   "cmake --fresh -B " + shell_word(os::display(folder)));
    }
  }
  return std::nullopt;
}

void require_build_folder_fits(const Strings& command, const Path& root) {
  for (const auto& folder : build_folders_of(command)) {
    if (auto error = other_toolkit_of_build_folder(folder, root)) {
      error->hint = "configure it again under `cudaup run`: " + error->hint;
      throw Error(*error);
    }
  }
}

}  // namespace cudaup
