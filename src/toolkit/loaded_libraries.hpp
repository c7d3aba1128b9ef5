#pragma once

#include <set>

#include "source/addition.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

// A shared library or a DLL, under one of its names.
struct LibraryFile {
  std::string name;
  std::string stem;
  std::string component;  // empty where it is not known
  Path path;
};
using LibraryFiles = std::vector<LibraryFile>;

// Neither gives link stubs.
LibraryFiles library_files(const std::vector<Acquired>& pieces);
LibraryFiles library_files(const Toolkit& toolkit);
// Those of a toolkit's folders that a loader is pointed at. It need not be one that cudaup made.
std::vector<Path> library_folders(const Path& root, const Platform& platform);

// The libraries that a program ends up loading: those that it needs, and what these need or open in turn.
class LoadedLibraries {
 public:
  // `stems` are globs.
  LoadedLibraries(const LibraryFiles& files, Strings stems);
  // Starts from the parts' `loaded_from`.
  explicit LoadedLibraries(const std::vector<Acquired>& pieces);

  // True also for what is no library. The file need not be among those that were read.
  [[nodiscard]] bool keeps(const std::string& component, std::string_view path) const;

 private:
  Strings wanted_;                    // globs of stems
  std::set<std::string> kept_whole_;  // components, as what one of their libraries needs cannot be read
};

}  // namespace cudaup
