#pragma once

#include <memory>

#include "base/cancel.hpp"
#include "base/reporter.hpp"
#include "os/files.hpp"

namespace cudaup::os {

// A lock between processes, held for as long as this is. Where the filesystem has no locks, as Lustre may not, each
// holder marks its place with a file of its own beside the lock's.
class FileLock {
 public:
  // Makes the file and its folder where needed. A wait is announced as one for `purpose`, and is given up after two
  // hours. A holder may delete the file.
  static FileLock take(const Path& path, File::Lock kind, const std::string& purpose, Reporter& reporter,
                       const Cancel& cancel);

  [[nodiscard]] const Path& path() const { return file_.path(); }
  // Programs that are started from now on hold it too, even if this process is killed.
  void share_with_children() const { file_.keep_open_in_child(); }

 private:
  FileLock(File file, std::unique_ptr<Discarded> marker) : file_(std::move(file)), marker_(std::move(marker)) {}
  // Leaves the name of any marker that stands in the way in `obstacle`.
  static std::optional<FileLock> try_take(const Path& path, File::Lock kind, Path& obstacle);

  File file_;
  std::unique_ptr<Discarded> marker_;
};

}  // namespace cudaup::os
