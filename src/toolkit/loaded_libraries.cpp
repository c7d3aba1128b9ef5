#include "toolkit/loaded_libraries.hpp"

#include "base/safe_path.hpp"
#include "binary/binary.hpp"
#include "catalog/library_names.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {
namespace {

// The store only records links. Empty for one that leads to no file.
Path stored_file(const StoreEntry& entry, const FileRecord* file) {
  constexpr int longest_chain = 8;
  for (int step = 0; file != nullptr && step < longest_chain; ++step) {
    if (!file->link || file->is_outside_link()) {
      return file->link ? Path(*file->link) : StagedFiles::files_in(entry.folder) / file->path;
    }
    file = find_first(entry.files, [&](const FileRecord& other) { return other.path == *file->link; });
  }
  return {};
}

Strings first_stems(const std::vector<Acquired>& pieces) {
  Strings stems;
  for (const auto& piece : pieces) {
    for (const auto& stem : piece.part.contents.loaded_from) {
      add_once(stems, stem);
    }
  }
  return stems;
}

}  // namespace

LibraryFiles library_files(const std::vector<Acquired>& pieces) {
  LibraryFiles files;
  for (const auto& piece : pieces) {
    for (const auto& file : piece.entry.files) {
      const auto stem = name_of(parent_of(file.path)) == "stubs" ? "" : loadable_stem(name_of(file.path));
      if (auto path = stem.empty() ? Path() : stored_file(piece.entry, &file); !path.empty()) {
        files.push_back({std::string(name_of(file.path)), stem, piece.component.name, std::move(path)});
      }
    }
  }
  return files;
}

std::vector<Path> library_folders(const Path& root, const Platform& platform) {
  const auto& layout = layout_of(platform);
  auto folders = platform.is_windows() ? layout.program_dirs : layout.library_dirs;
  append(folders, {"lib64", "lib", "extras/CUPTI/lib64", "compute-sanitizer"});
  return map_to(folders, [&](const std::string& folder) { return root / folder; });
}

LibraryFiles library_files(const Toolkit& toolkit) {
  std::map<std::string, LibraryFile> files;
  for (const auto& folder : library_folders(toolkit.root, toolkit.platform())) {
    for (const auto& entry : os::readable_entries(folder)) {
      if (const auto name = LibraryName::read(entry.name)) {
        const auto component = name->row != nullptr ? name->row->component : "";
        files.emplace(entry.name, LibraryFile{entry.name, name->stem, component, folder / entry.name});
      }
    }
  }
  return map_to(files, [](const auto& named) { return named.second; });
}

LoadedLibraries::LoadedLibraries(const LibraryFiles& files, Strings stems) : wanted_(std::move(stems)) {
  std::set<Path> read;
  for (std::size_t next = 0; next < wanted_.size(); ++next) {
    for (const auto& file : files) {
      if (!stem_matches(file.stem, wanted_[next]) || !read.insert(file.path).second) {
        continue;
      }
      auto further = opened_by(file.stem);
      if (const auto binary = in_context("cannot read " + file.name, [&] { return Binary::read_file(file.path); })) {
        append(further, map_to(binary->imports, [](const Binary::Import& one) { return loadable_stem(one.library); }));
      } else {
        kept_whole_.insert(file.component);
      }
      for (const auto& glob : further) {
        add_once(wanted_, glob);
      }
    }
  }
}

LoadedLibraries::LoadedLibraries(const std::vector<Acquired>& pieces)
    : LoadedLibraries(first_stems(pieces).empty() ? LibraryFiles{} : library_files(pieces), first_stems(pieces)) {}

bool LoadedLibraries::keeps(const std::string& component, std::string_view path) const {
  const auto stem = loadable_stem(name_of(path));
  return stem.empty() || kept_whole_.contains(component) ||
         std::ranges::any_of(wanted_, [&](const std::string& glob) { return stem_matches(stem, glob); });
}

}  // namespace cudaup
