#include "cli/findings_report.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"

namespace cudaup {

std::string libraries_text(const Findings& findings) {
  const auto row = [](const Findings::Library& one) { return Strings{one.loads ? "ok" : "FAILS", one.name, one.from}; };
  return findings.libraries.empty() ? "it needs none of CUDA's shared libraries\n"
                                    : table(map_to(findings.libraries, row));
}

std::string remedies_text(const Findings& findings) {
  std::string text;
  if (!findings.requirements.empty()) {
    text += "add to the dependencies:\n";
    for (const auto& requirement : findings.requirements) {
      text += fmt::format("  \"{}\",\n", requirement);
    }
  }
  for (const auto& [file, paths] : findings.run_paths) {
    text += fmt::format("add to the run path of {}:\n  -Wl,-rpath,{}\n", file, shell_quoted(join(paths, ":")));
  }
  if (!findings.dll_directories.empty()) {
    text += "add to the top package's __init__.py, before its imports:\n";
    for (const auto& folder : findings.dll_directories) {
      text += fmt::format("  os.add_dll_directory(os.path.abspath(os.path.join(__file__, {})))\n",
                          compact("../../" + folder));
    }
  }
  if (const auto& names = findings.auditwheel_excludes; !names.empty()) {
    text += "keep out of the wheel:\n  auditwheel repair --exclude " + join(map_to(names, shell_word), " --exclude ") +
            "\n";
  }
  return text;
}

}  // namespace cudaup
