#pragma once

#include "base/reporter.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

// Refuses a folder that holds what cudaup did not put there.
void require_usable_prefix(const Path& root);

// The one way in which a tree changes: under its lock, and all or nothing.
//
// A new tree is built in the workspace and renamed into place. An existing one changes where it stands, so that
// configured build folders keep working. Either way the new list of files is written first. Until a receipt names it,
// it is a journal: whoever next holds the lock deletes the files that only it names.
class TreeUpdate {
 public:
  // A toolkit in the home, with its workspace there.
  TreeUpdate(Path root, const Path& workspace, Reporter& reporter);
  // A standalone tree. Its workspace is beside it or, once it exists, inside. Someone else's folder is refused.
  TreeUpdate(Path root, Reporter& reporter);
  TreeUpdate(const TreeUpdate&) = delete;
  TreeUpdate& operator=(const TreeUpdate&) = delete;
  ~TreeUpdate();

  // Whether an update of this toolkit is under way or was interrupted.
  static bool has_leftovers(const Toolkit& toolkit);

  [[nodiscard]] const std::optional<Toolkit>& current() const { return current_; }
  [[nodiscard]] const Path& root() const { return root_; }
  // Where the files go.
  [[nodiscard]] const Path& folder() const { return folder_; }
  // On the tree's filesystem, and deleted afterwards, unless it holds downloads that a second run can use.
  [[nodiscard]] const Path& workspace() const { return workspace_; }
  void keep_workspace() { keeps_workspace_ = true; }

  // Announces the files to come, beside those that stay, and makes their folders.
  void begin(const FileList& kept, FileList added);
  // Flushes everything and puts the receipt in place. `on_flushed` runs between the two.
  Toolkit commit(Receipt receipt, Standing standing, const std::function<void()>& on_flushed = {});
  // Deletes files of the current toolkit, for them to be added again.
  void remove_files(const FileList& files) const;
  // Removes the toolkit: first its receipt, then the files that it named. One in use is refused, unless forced.
  void remove(bool force);

 private:
  void open();
  void roll_back(const Path& folder) const;

  Path root_;
  Path workspace_;
  Path folder_;
  std::optional<os::File> lock_;
  std::optional<Toolkit> current_;
  std::string file_list_;
  std::uint64_t size_ = 0;
  bool is_pending_ = false;
  bool keeps_workspace_ = false;
};

}  // namespace cudaup
