#include "cli/load_text.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"

namespace cudaup {

std::string libraries_text(const LoadReport& report) {
  const auto row = [](const LoadReport::Library& one) {
    return Strings{one.loads ? "ok" : "FAILS", one.name, one.from};
  };
  return report.libraries.empty() ? "it needs none of CUDA's shared libraries\n" : table(map_to(report.libraries, row));
}

std::string remedies_text(const LoadReport& report) {
  std::string text;
  if (!report.requirements.empty()) {
    text += "add to the dependencies:\n";
    for (const auto& requirement : report.requirements) {
      text += fmt::format("  \"{}\",\n", requirement);
    }
  }
  for (const auto& [file, paths] : report.run_paths) {
    text += fmt::format("add to the run path of {}:\n  -Wl,-rpath,{}\n", file, shell_quoted(join(paths, ":")));
  }
  if (!report.dll_directories.empty()) {
    text += "add to the top package's __init__.py, before its imports:\n";
    for (const auto& folder : report.dll_directories) {
      text += fmt::format("  os.add_dll_directory(os.path.abspath(os.path.join(__file__, {})))\n",
                          compact("../../" + folder));
    }
  }
  if (const auto& names = report.auditwheel_excludes; !names.empty()) {
    text += "keep out of the wheel:\n  auditwheel repair --exclude " + join(map_to(names, shell_word), " --exclude ") +
            "\n";
  }
  return text;
}

}  // namespace cudaup
