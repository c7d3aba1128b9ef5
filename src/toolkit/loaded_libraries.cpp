#include "toolkit/loaded_libraries.hpp"

#include <span>

#include "base/safe_path.hpp"
#include "catalog/usage.hpp"
#include "catalog/wheels.hpp"
#include "elf/image.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {

LoadedLibraries::LoadedLibraries(const std::vector<Acquired>& pieces) {
  Strings wanted;  // globs
  std::multimap<std::string, std::pair<const Acquired*, Path>> libraries;
  for (const auto& piece : pieces) {
    append(wanted, piece.part.contents.loaded_from);
  }
  for (const auto& piece : wanted.empty() ? std::span<const Acquired>() : std::span(pieces)) {
    for (const auto& file : piece.entry.files) {
      const bool is_loadable = !file.link && name_of(parent_of(file.path)) != "stubs";
      if (const auto stem = is_loadable ? library_stem(name_of(file.path)) : ""; !stem.empty()) {
        libraries.emplace(stem, std::pair(&piece, StagedFiles::files_in(piece.entry.folder) / file.path));
      }
    }
  }
  for (std::size_t next = 0; next < wanted.size(); ++next) {
    for (const auto& [stem, library] : libraries) {
      if (!matches_glob(stem, wanted[next])) {
        continue;
      }
      stems_.insert(stem);
      const auto file = os::File::open(library.second);
      const auto image = elf::Image::of(file);
      if (!image) {
        kept_whole_.insert(library.first);
      }
      auto further = map_to(image ? image->needed() : Strings{}, library_stem);
      append(further, usage_facts().opens.contains(stem) ? usage_facts().opens.at(stem) : Strings{});
      for (const auto& glob : further) {
        add_once(wanted, glob);
      }
    }
  }
}

bool LoadedLibraries::keeps(const Acquired& piece, std::string_view path) const {
  const auto stem = library_stem(name_of(path));
  return stem.empty() || stems_.contains(stem) || kept_whole_.contains(&piece);
}

}  // namespace cudaup
