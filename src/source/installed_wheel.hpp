#pragma once

#include "os/file.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

// One of NVIDIA's wheels as pip or uv installed it, or conda's packages of the same library. It is only ever read: a
// tree links to its files.
struct InstalledWheel {
  struct File {
    std::string path;    // in site-packages
    std::string place;   // as in a redist archive
    std::string digest;  // as RECORD spells it
    std::uint64_t size;
  };

  // `stem` is the name of its .dist-info folder, or of its file in conda-meta, less the ending. Empty where it has no
  // record of its files, or is conda's and comes without its headers.
  static std::optional<InstalledWheel> read(const Path& site_packages, const std::string& stem);
  static bool is_library(const File& file) { return file.place.starts_with("lib/"); }
  static std::vector<File> files_in_record(std::string_view record);

  // Empty where the wheel has since been upgraded or deleted.
  static std::optional<InstalledWheel> still_installed(const Environment& source);

  // Whether its files are those of its RECORD, which another wheel or an edit may have replaced. `env` and `run` ask,
  // so it compares all sizes, but digests only for small files that were written since the RECORD was.
  [[nodiscard]] bool seems_intact() const;
  // The absolute paths of those that differ from the RECORD. It reads them all.
  [[nodiscard]] Strings changed_files() const;
  [[nodiscard]] Environment as_source() const { return {identity, site_packages.string()}; }

  Path site_packages;  // or conda's prefix
  Archive identity;    // changes with its place and its RECORD
  std::vector<File> files;
  fs::file_time_type recorded_at;
};

// Whether it links to a wheel that has since been upgraded or deleted.
bool has_outlived_a_wheel(const Selection& selection);

}  // namespace cudaup
