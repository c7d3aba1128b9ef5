#include "toolkit/tree_update.hpp"

#include <set>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/machine.hpp"
#include "store/garbage.hpp"

namespace cudaup {
namespace {

os::File lock_workspace(const Path& workspace, const Path& root, Reporter& reporter) {
  return os::lock_file(workspace / "lock", os::File::Lock::exclusive, "changing " + os::display(root), reporter,
                       Cancel::root());
}

Path workspace_beside(const Path& root) {
  return root.parent_path() / ("." + root.filename().string() + records_folder);
}

Path standalone_workspace(const Path& root) {
  require_usable_prefix(root);
  return os::status(root) ? root / records_folder / "work" : workspace_beside(root);
}

// Sorted, so parents come first.
std::set<std::string_view> folders_of(const FileList& files) {
  std::set<std::string_view> folders;
  for (const auto& file : files) {
    for (auto folder = parent_of(file.path); !folder.empty() && folders.insert(folder).second;) {
      folder = parent_of(folder);
    }
  }
  return folders;
}

// Deletes the files, and the folders that this empties, without passing through any link that a user put in the way.
void delete_files(const Path& root, const FileList& files) {
  using enum os::Status::Type;
  std::set<std::string_view> real{""};
  for (const auto name : folders_of(files)) {
    if (const auto status = real.contains(parent_of(name)) ? os::status(root / name) : std::nullopt;
        status && status->type == folder) {
      real.insert(name);
    }
  }
  const Cancel never(nullptr);  // This also cleans up after Ctrl-C.
  parallel_runs(files.size(), deleting_threads, never, [&](std::size_t i) {
    if (real.contains(parent_of(files[i].path))) {
      os::remove_file(root / files[i].path);
    }
  });
  real.erase("");
  std::for_each(real.rbegin(), real.rend(), [&](std::string_view name) { os::remove_if_empty(root / name); });
}

// Through the workspace, so that a kill leaves no draft in the tree.
void put_file(const Path& path, std::string_view text, const Path& workspace) {
  const auto draft = os::temporary_beside(workspace / "draft");
  os::write_new_file(draft, text);
  os::rename(draft, path);
}

}  // namespace

void require_usable_prefix(const Path& root) {
  if (!os::status(root)) {
    return;
  }
  auto names = os::list_folder(root);
  std::erase(names, "lost+found");
  std::erase(names, records_folder);
  const auto is_record = [](const std::string& name) { return name == "receipt.json" || name.starts_with("files-"); };
  const bool is_ours = std::ranges::any_of(os::list_folder(root / records_folder), is_record);
  if (!fs::is_directory(root) || (!names.empty() && !is_ours)) {
    throw Error(Fault::input, os::display(root) + " holds files that cudaup did not put there",
                "choose a new or empty folder for --prefix");
  }
}

TreeUpdate::TreeUpdate(Path root, const Path& workspace, Reporter& reporter)
    : root_(std::move(root)), workspace_(workspace), lock_(lock_workspace(workspace, root_, reporter)) {
  open();
}

TreeUpdate::TreeUpdate(Path root, Reporter& reporter) : root_(std::move(root)) {
  // Whoever we waited for may have made or removed the tree, which moves its workspace.
  for (auto wanted = standalone_workspace(root_); wanted != workspace_; wanted = standalone_workspace(root_)) {
    if (lock_) {
      os::remove_locked_folder(std::move(*lock_));
    }
    workspace_ = wanted;
    lock_ = lock_workspace(workspace_, root_, reporter);
  }
  if (const auto left = workspace_beside(root_); left != workspace_ && os::status(left)) {
    os::remove_locked_folder(lock_workspace(left, root_, reporter));
  }
  open();
}

bool TreeUpdate::has_leftovers(const Toolkit& toolkit) {
  const auto is_left = [&](const std::string& name) {
    return name == "work" || (name.starts_with("files-") && name != toolkit.file_list);
  };
  return std::ranges::any_of(os::list_folder(toolkit.root / records_folder), is_left) ||
         os::status(workspace_beside(toolkit.root));
}

void TreeUpdate::open() {
  folder_ = os::status(root_) ? root_ : workspace_ / "tree";
  os::remove_all(workspace_ / "tree");
  try {
    current_ = Toolkit::open(root_);
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {
      throw;
    }
    // Without a readable receipt there is no toolkit, and its list of files is a journal like any other.
    os::remove_all(Toolkit::receipt_file(root_));
  }
  roll_back(root_);
}

TreeUpdate::~TreeUpdate() {
  try {
    if (is_pending_ && folder_ == root_) {
      roll_back(root_);
    } else if (is_pending_) {
      os::remove_all(folder_);
    }
    if (!keeps_workspace_) {
      os::remove_locked_folder(std::move(lock_.value()));
      os::remove_if_empty(root_ / records_folder);
    }
  } catch (const std::exception&) {
    // The next holder of the lock, or `gc`, finishes this.
  }
}

void TreeUpdate::roll_back(const Path& folder) const {
  const auto records = folder / records_folder;
  for (const auto& name : os::list_folder(records)) {
    if (!name.starts_with("files-") || (current_ && name == current_->file_list)) {
      continue;
    }
    FileList announced;
    try {
      announced = read_file_list(os::read_file(records / name).value_or(""));
    } catch (const Error&) {
      // It was flushed before any file was added, so a damaged one announced nothing.
    }
    if (current_) {
      const auto kept = current_->files();
      std::unordered_set<std::string_view> paths;
      std::for_each(kept.begin(), kept.end(), [&](const FileRecord& file) { paths.insert(file.path); });
      std::erase_if(announced, [&](const FileRecord& file) { return paths.contains(file.path); });
    }
    delete_files(folder, announced);
    if (!current_) {
      os::remove_all(folder / "version.json");
      os::remove_all(Toolkit::use_file(folder));
    } else if (os::read_file(folder / "version.json") != current_->version_file()) {
      put_file(folder / "version.json", current_->version_file(), workspace_);
    }
    os::remove_all(records / name);
  }
}

void TreeUpdate::begin(const FileList& kept, FileList added) {
  const bool in_place = folder_ == root_;
  const auto in_the_way = [&](std::string_view path) {
    return Error(Fault::input, os::display(root_ / path) + " is in the way, and cudaup did not put it there",
                 "move it away, then run the command again");
  };
  const auto folders = map_to(folders_of(added), [](std::string_view name) { return std::string(name); });
  if (in_place) {
    for (const auto& name : folders) {
      if (const auto status = os::status(root_ / name); status && status->type != os::Status::Type::folder) {
        throw in_the_way(name);
      }
    }
    if (const auto* file =
            find_first(added, [&](const FileRecord& one) { return os::status(root_ / one.path).has_value(); })) {
      throw in_the_way(file->path);
    }
  }
  added.insert(added.end(), kept.begin(), kept.end());
  sort_by_path(added);
  for (const auto& file : added) {
    size_ += file.size;
  }
  const auto text = write_file_list(added);
  file_list_ = "files-" + fingerprint(text) + ".txt";
  is_pending_ = true;
  os::make_folders(folder_ / records_folder);
  put_file(folder_ / records_folder / file_list_, text, workspace_);
  if (in_place) {
    os::File::open_or_create(folder_ / records_folder / file_list_).sync();
    os::flush_folder(folder_ / records_folder);
  }
  for (const auto& name : folders) {
    os::make_folders(folder_ / name);
  }
}

Toolkit TreeUpdate::commit(Receipt receipt, Standing standing, const std::function<void()>& on_flushed) {
  receipt.file_list = file_list_;
  receipt.size = size_;
  Toolkit toolkit{std::move(receipt), root_.filename().string(), root_, false, std::move(standing)};
  put_file(folder_ / "version.json", toolkit.version_file(), workspace_);
  if (!os::status(Toolkit::use_file(folder_))) {
    os::write_new_file(Toolkit::use_file(folder_), "");
  }
  const bool in_place = folder_ == root_;
  const auto draft = in_place ? os::temporary_beside(workspace_ / "receipt") : Toolkit::receipt_file(folder_);
  os::write_new_file(draft, toolkit.receipt_text());
  os::make_folders(root_.parent_path());
  os::flush_filesystem(folder_);
  if (on_flushed) {
    on_flushed();
  }
  Cancel::root().check();
  const auto published = in_place ? Toolkit::receipt_file(root_) : root_;
  os::rename(in_place ? draft : folder_, published);
  is_pending_ = false;
  os::flush_folder(published.parent_path());
  folder_ = root_;
  current_ = std::move(toolkit);
  roll_back(root_);  // Drops the earlier list.
  return *current_;
}

void TreeUpdate::remove_files(const FileList& files) const {
  delete_files(root_, files);
}

void TreeUpdate::remove(bool force) {
  {
    const auto in_use = os::File::open_if_present(Toolkit::use_file(root_));
    if (in_use && !in_use->try_lock(os::File::Lock::exclusive) && !force) {
      throw Error(Fault::other, os::display(root_) + " is in use by a command that `cudaup run` started",
                  "wait for it to end, or add --force");
    }
    os::remove_all(Toolkit::receipt_file(root_));
  }
  if (current_) {
    os::flush_folder(root_ / records_folder);
  }
  current_.reset();
  roll_back(root_);
}

}  // namespace cudaup
