#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "unpack/buffer.hpp"
#include "unpack/file_list.hpp"
#include "unpack/member.hpp"

namespace cudaup {

// Which component a member belongs to, and its path there.
struct Place {
  std::string component;
  std::string path;
};
// Empty for a member that is not wanted.
using Router = std::function<std::optional<Place>(std::string_view member_path)>;

// Writes members to `<folder>/<component>/files/`. Links are only recorded, never made, so that nothing can be written
// through one. Several threads may add members, each with a reader of its own.
class StagedFiles {
 public:
  // An installer holds much that is thrown away, and what is odd about that does not matter.
  enum class Defects : std::uint8_t { refused_anywhere, refused_where_kept };

  StagedFiles(Path folder, Router router, Defects defects, bool read_only, std::uint64_t size_limit);

  static Path files_in(const Path& component_folder) { return component_folder / "files"; }

  // `buffer` is the calling thread's, made here when first needed.
  void add(const Member& member, MemberData& data, Buffer& buffer);
  // Gives the file of `from` to every other component that has none at that path, and drops `from`.
  void share(const Place& from);
  // Deletes all that was added.
  void clear();
  // By component, each sorted.
  std::map<std::string, FileList> finish();

 private:
  struct Part {
    PathSet paths;
    std::map<std::string, FileRecord> files;  // by path
  };

  // Admits the path and makes its folders.
  Path reserve(const Place& place);
  void add_hard_link(const Place& place, const Place& existing);
  std::uint64_t write(const Member& member, const Path& path, MemberData& data, Buffer& buffer) const;

  Path folder_;
  Router router_;
  Defects defects_;
  bool read_only_;
  std::uint64_t size_limit_;
  std::mutex mutex_;
  std::uint64_t size_ = 0;
  std::map<std::string, Part> parts_;
};

}  // namespace cudaup
