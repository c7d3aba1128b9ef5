#include "request/infer/programs.hpp"

#include <fmt/format.h>

#include <set>

#include "binary/cuda_imports.hpp"
#include "binary/library_search.hpp"
#include "request/infer/folder_walk.hpp"

namespace cudaup {
namespace {

void take_library(const CudaImport& import, Inference& inference) {
  const auto& library = import.library;
  const auto why = fmt::format("{} needs {}", import.importer, printable(import.file));
  const bool has_own_major = library.number && library.row->soname_is == "own";
  inference.need({.component = library.row->component,
                  .why = why,
                  .version = has_own_major ? Version::try_parse(std::to_string((*library.number)[0])) : std::nullopt});
  if (const auto releases = library.releases(); !releases.is_open()) {
    inference.claim({releases, releases, fmt::format("{}, which is of CUDA {}", why, releases.in_words())});
  }
  inference.loaded.push_back(library.stem);
  inference.imports.push_back(import);
  for (const auto& opened : library.row->also_opens) {
    inference.need({opened, library.stem + " opens it", ComponentRequest::Presence::optional});
  }
}

bool comes_with_a_toolkit(const LibraryName& library) {
  return library.row != nullptr && !library.is_renamed;
}

class ProgramScanner {
 public:
  void scan(const Path& path, const std::string& shown, std::vector<Path> inherited = {}) {
    std::error_code unreadable;
    const auto real_path = fs::canonical(path, unreadable);
    auto binary = seen_.insert(real_path).second ? read(path, shown) : std::nullopt;
    if (!binary) {
      return;
    }
    auto folders = run_path_folders(*binary, real_path.parent_path());
    const auto passed_on = binary->passes_run_path_on ? folders : std::vector<Path>{};
    append(folders, inherited);
    folders.push_back(real_path.parent_path());
    append(inherited, passed_on);
    for (const auto& import : binary->imports) {
      if (const auto name = LibraryName::read(import.library); !name || !comes_with_a_toolkit(*name)) {
        follow(import.library, folders, inherited);
      }
    }
    scanned_.emplace_back(shown, std::move(*binary));
  }

  ProgramFindings finish() {
    while (!followed_.empty()) {
      auto [path, inherited] = std::move(followed_.back());
      followed_.pop_back();
      scan(path, printable(path.filename().string()), std::move(inherited));
    }
    ProgramFindings findings{.binaries = scanned_.size()};
    for (const auto& [shown, binary] : scanned_) {
      findings.inference.add(needs_of(binary, shown));
    }
    if (first_failure_ && findings.inference.needs.empty()) {
      throw Error(*first_failure_);
    }
    return findings;
  }

 private:
  std::optional<Binary> read(const Path& path, const std::string& shown) {
    try {
      return Binary::read_file(path);
    } catch (const Error& error) {
      if (!first_failure_) {
        first_failure_ = error.within("cannot read " + shown);
      }
      return std::nullopt;
    }
  }

  void follow(const std::string& name, const std::vector<Path>& folders, const std::vector<Path>& inherited) {
    for (const auto& folder : folders) {
      if (auto path = library_in(folder, name)) {
        followed_.emplace_back(std::move(*path), inherited);
        return;
      }
    }
  }

  [[nodiscard]] Inference needs_of(const Binary& binary, const std::string& shown) const {
    const auto is_own = [&](const std::string& symbol) {
      return std::ranges::any_of(scanned_, [&](const auto& one) { return one.second.exports_symbol(symbol); });
    };
    Inference inference;
    for (const auto& import : cuda_imports_of(binary, shown, is_own)) {
      if (comes_with_a_toolkit(import.library)) {
        take_library(import, inference);
        inference.platform = platform_name(binary.platform());
      }
    }
    return inference;
  }

  std::set<Path> seen_;
  std::vector<std::pair<Path, std::vector<Path>>> followed_;  // each with the run path that it inherits
  std::vector<std::pair<std::string, Binary>> scanned_;
  std::optional<Error> first_failure_;
};

// For "nppif" or "libnppif.so.12" that one library, and for "npp" all of the component's.
Strings stems_named_by(const ComponentRequest& item) {
  const auto typed = item.typed.substr(0, item.typed.find_first_of("@="));
  std::string_view bare = typed;
  for (const auto* prefix : {"CUDA::", "-l", "lib"}) {
    take_prefix(bare, prefix);
  }
  const auto as_file = loadable_stem(typed).empty() ? fmt::format("lib{}.so", bare) : typed;
  if (const auto library = LibraryName::read(as_file); library && library->row != nullptr) {
    return {library->stem};
  }
  Strings stems;
  for (const auto& row : usage_facts().components) {
    if (row.component == item.name) {
      stems = map_to(row.libraries, [](const std::string& name) { return "lib" + name; });
    }
  }
  return stems;
}

}  // namespace

ProgramFindings scan_programs(const Path& root, const std::string& typed) {
  ProgramScanner scanner;
  for (const auto& file :
       files_under(root, Skip::nothing, [](std::string_view name) { return !name.ends_with(".o"); })) {
    // CMake's trial programs link what the project may not.
    if (file.find("/CMakeFiles/", root.generic_string().size()) == std::string::npos) {
      scanner.scan(file, as_typed(file, root, typed));
    }
  }
  return scanner.finish();
}

Strings libraries_to_keep(const Inference& programs, const std::vector<ComponentRequest>& named) {
  std::set<std::string> stems(programs.loaded.begin(), programs.loaded.end());
  for (const auto& item : named) {
    const auto more = stems_named_by(item);
    if (more.empty() && !item.name.empty()) {
      return {};
    }
    stems.insert(more.begin(), more.end());
  }
  return {stems.begin(), stems.end()};
}

}  // namespace cudaup
