#include "request/infer/inspect.hpp"

#include <fmt/format.h>

#include "os/files.hpp"
#include "request/infer/inspect_python.hpp"
#include "request/infer/programs.hpp"
#include "request/infer/source_tree.hpp"

namespace cudaup {
namespace {

Inference inspect_files(const std::string& typed, const Path& path, const Intent& intent,
                        const os::Environment& environment) {
  const bool is_folder = fs::is_directory(path);
  auto sources = is_folder && is_build_folder(path) ? SourceFindings{} : scan_sources(path, typed);
  // Headers alone may be those that were installed beside a program.
  auto programs = sources.has_more_than_headers ? ProgramFindings{} : scan_programs(path, typed);
  if (!programs.inference.needs.empty()) {
    return std::move(programs.inference);
  }
  if (is_folder) {
    add_python_side(path, typed, intent, environment, sources.inference);
  }
  if (!sources.inference.needs.empty()) {
    return std::move(sources.inference);
  }
  if (!sources.inference.notes.empty()) {
    throw says_nothing(typed, join(sources.inference.notes, "; "));
  }
  if (programs.binaries > 0) {
    return {};  // Their runtime is empty.
  }
  throw says_nothing(
      typed,
      is_folder
          ? "it is not a Python environment, and has no .cu file, no #include of a CUDA header, no CUDA:: "
            "target or -l flag in a build file, and no program that needs a CUDA library"
          : "it is no Python interpreter, no 64-bit program or library, and no source or build file that uses CUDA");
}

}  // namespace

Error says_nothing(const std::string& typed, const std::string& cause) {
  return Error(Fault::unsatisfiable, fmt::format("--for {} says nothing of CUDA", shell_word(typed)),
               "name a Python environment or dependency file, a source tree or a program that uses CUDA, or give "
               "the version and -c "
               "yourself")
      .because(cause);
}

Inference inspect(const std::string& typed_path, const Intent& intent, const os::Environment& environment) {
  if (auto found = inspect_python(typed_path, intent, environment)) {
    return std::move(*found);
  }
  const auto path = os::user_path(typed_path);
  if (std::error_code unreadable; !fs::is_directory(path, unreadable) && !fs::is_regular_file(path, unreadable)) {
    throw says_nothing(
        typed_path,
        "there is no such file or folder, where a Python environment, a source tree or a program was looked for");
  }
  return inspect_files(typed_path, path, intent, environment);
}

}  // namespace cudaup
