#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "os/filesystem.hpp"

namespace cudaup {

// A file or link in a component or a toolkit. Folders are implied.
struct FileRecord {
  std::string path;
  std::optional<std::string> link;  // the path that it names, from the same root, or an absolute one
  std::uint64_t size = 0;
  std::uint64_t checksum = 0;
  bool executable = false;
  std::optional<std::int64_t> modified;  // its archive's time for it, in seconds since 1970
  Strings components;                    // in a toolkit, those that ship it; the first one placed it

  // Into a Python environment. No archive or bundle may have one.
  [[nodiscard]] bool is_outside_link() const { return link && link->starts_with('/'); }
  // What the link holds.
  [[nodiscard]] std::string link_text() const;
  [[nodiscard]] bool same_content(const FileRecord& other) const {
    return link == other.link && size == other.size && checksum == other.checksum;
  }
};
using FileList = std::vector<FileRecord>;

constexpr std::size_t most_files = 2'000'000;

// A line per file, with tabs between the fields, under a line with the format and a checksum of the rest.
// JSON would cost several times the memory and time for a list of this length.
std::string write_file_list(const FileList& files);
// Damage and unsafe paths are Fault::integrity.
FileList read_file_list(std::string_view text);
void sort_by_path(FileList& files);

// What is wrong with the file under `root`, such as "missing"; empty where it is as recorded.
std::optional<std::string> check_file(const Path& root, const FileRecord& file);

// The paths of one tree. It admits none that would pass through a file or link, or that differs from another only in
// case, so nothing can be written through a link or over a neighbour on any system.
class PathSet {
 public:
  // Refuses with Fault::integrity. Gives the folders that this path is the first to need, outermost first.
  Strings add(const std::string& path);
  [[nodiscard]] bool is_folder(const std::string& path) const;
  // The file or folder, as it was written, that keeps this path out.
  [[nodiscard]] std::optional<std::string> obstacle_to(const std::string& path) const;

 private:
  std::unordered_map<std::string, std::string> written_;  // files and folders, by lower-case path
  std::unordered_set<std::string> folders_;               // the folders as written
};

}  // namespace cudaup
