#pragma once

#include "os/workspace.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

// Refuses a folder that holds what cudaup did not put there.
void require_usable_prefix(const Path& root);

// The one way in which a tree changes: under its lock, and all or nothing.
//
// The new files are made and flushed in the workspace. A new tree is then renamed into place. An existing one stays
// where it is, so that configured build folders keep working: its new list of files is written, the files are renamed
// in, and the receipt follows. Until a receipt names it, that list is a journal: whoever next holds the lock deletes
// the files that only it names, provided that they still are what it says.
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
  // Where the new files are made.
  [[nodiscard]] Path folder() const { return workspace_->path() / "tree"; }
  // On the tree's filesystem.
  [[nodiscard]] os::Workspace& workspace() const { return *workspace_; }

  // Announces the files to come, beside those that stay, and makes their folders. It refuses where someone else's file
  // is in the way of one.
  void begin(const FileList& kept, FileList added);
  // Writes the records and flushes everything.
  void prepare(Receipt receipt, Owner owner, Strings preferred_older_trees);
  // Whether `commit` will move the files one by one.
  [[nodiscard]] bool is_in_place() const { return is_in_place_; }
  Toolkit commit();

  // Keeps `cudaup run` from starting in it while the result is held. One that is in use is refused, unless forced.
  [[nodiscard]] std::optional<os::File> claim(bool force) const;
  // Removes the toolkit: first its receipt, then the files that it named. One in use is refused, unless forced.
  void remove(bool force);

 private:
  void open();
  void require_room() const;
  void move_into_place() const;
  void roll_back() const;

  Path root_;
  std::unique_ptr<os::Workspace> workspace_;
  std::optional<Toolkit> current_;
  std::optional<Toolkit> next_;
  FileList added_;
  std::string file_list_;
  std::uint64_t size_ = 0;
  bool is_in_place_ = false;
  bool is_half_moved_ = false;
};

}  // namespace cudaup
