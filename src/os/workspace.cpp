#include "os/workspace.hpp"

#include "os/filesystem.hpp"

namespace cudaup::os {
namespace {

const std::string lock_name = "lock";

void remove_links_under(const Path& folder) {
  for (const auto& name : list_folder(folder)) {
    const auto found = os::status(folder / name);
    if (found && found->type == Status::Type::folder) {
      remove_links_under(folder / name);
    } else if (found && found->type != Status::Type::file) {
      os::remove_all(folder / name);
    }
  }
}

}  // namespace

Workspace::Workspace(Path folder, const std::string& purpose, Reporter& reporter) : folder_(std::move(folder)) {
  require_own_folder(folder_);
  lock_ = FileLock::take(folder_ / lock_name, File::Lock::exclusive, purpose, reporter, Cancel::root());
  remove_links_under(folder_);
}

Workspace::~Workspace() {
  try {
    if (is_kept_) {
      return;
    }
    for (const auto& name : list_folder(folder_)) {
      if (!name.starts_with(lock_name)) {
        os::remove_all(folder_ / name);
      }
    }
    remove_file(folder_ / lock_name);
    // Windows and NFS keep a deleted file in its folder until it is closed. The folder stays if another has come for
    // it.
    lock_.reset();
    remove_if_empty(folder_);
  } catch (const std::exception&) {
    // The next holder of the lock, or `gc`, finishes this.
  }
}

}  // namespace cudaup::os
