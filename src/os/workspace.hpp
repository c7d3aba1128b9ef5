#pragma once

#include "os/lock.hpp"

namespace cudaup::os {

// A locked folder for unfinished work, deleted when the work ends. Its name is fixed, so that the next run finds what a
// killed one left. Such a name can also be committed to a repository as a link, so no link at it or in it is followed.
class Workspace {
 public:
  // `purpose` says what another cudaup is doing while this one waits.
  Workspace(Path folder, const std::string& purpose, Reporter& reporter);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  [[nodiscard]] const Path& path() const { return folder_; }
  [[nodiscard]] Path new_path() const { return temporary_beside(folder_ / "draft"); }
  // Whether to leave it, as it holds downloads that a second run can use.
  void set_kept(bool is_kept) { is_kept_ = is_kept; }

 private:
  Path folder_;
  std::optional<FileLock> lock_;
  bool is_kept_ = false;
};

}  // namespace cudaup::os
