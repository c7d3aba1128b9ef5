#include "toolkit/tree_update.hpp"

#include <set>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "store/garbage.hpp"

namespace cudaup {
namespace {

std::unique_ptr<os::Workspace> lock_workspace(const Path& workspace, const Path& root, Reporter& reporter) {
  os::require_own_folder(root / records_folder);
  return std::make_unique<os::Workspace>(workspace, "changing " + os::display(root), reporter);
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

std::unordered_set<std::string> paths_of(const FileList& files) {
  std::unordered_set<std::string> paths;
  for (const auto& file : files) {
    paths.insert(file.path);
  }
  return paths;
}

// Whether something is at the file's path that is not that file.
bool is_other_than(FileRecord file, const Path& root) {
  file.executable = false;
  return os::status(root / file.path) && check_file(root, file);
}

// Empty where the list is damaged.
std::optional<FileList> read_list(const Path& path) {
  try {
    return read_file_list(os::read_own_file(path).value_or(""));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void move_over(const Path& from, const Path& to) {
  if (!os::has_posix_files()) {
    os::remove_file(to);  // Windows does not replace a read-only file.
  }
  os::rename(from, to);
}

}  // namespace

void require_usable_prefix(const Path& root) {
  if (!os::status(root)) {
    return;
  }
  os::require_own_folder(root / records_folder);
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
    : root_(std::move(root)), workspace_(lock_workspace(workspace, root_, reporter)) {
  open();
}

TreeUpdate::TreeUpdate(Path root, Reporter& reporter) : root_(std::move(root)) {
  // Whoever we waited for may have made or removed the tree, which moves its workspace.
  for (auto wanted = standalone_workspace(root_); !workspace_ || wanted != workspace_->path();
       wanted = standalone_workspace(root_)) {
    workspace_.reset();
    workspace_ = lock_workspace(wanted, root_, reporter);
  }
  if (const auto left = workspace_beside(root_); left != workspace_->path() && os::status(left)) {
    lock_workspace(left, root_, reporter);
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
  is_in_place_ = os::status(root_).has_value();
  os::remove_all(folder());
  try {
    current_ = Toolkit::open(root_);
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {
      throw;
    }
    // Without a readable receipt there is no toolkit, and its list of files is a journal like any other.
    os::remove_all(Toolkit::receipt_file(root_));
  }
  roll_back();
}

TreeUpdate::~TreeUpdate() {
  try {
    if (is_half_moved_) {
      roll_back();
    }
    os::remove_all(folder());
    workspace_.reset();
    os::remove_if_empty(root_ / records_folder);
  } catch (const std::exception&) {
    // The next holder of the lock, or `gc`, finishes this.
  }
}

void TreeUpdate::roll_back() const {
  const auto records = root_ / records_folder;
  for (const auto& name : os::list_folder(records)) {
    if (!name.starts_with("files-") || (current_ && name == current_->file_list)) {
      continue;
    }
    // A journal is flushed before any file is moved in, so a damaged one announced nothing.
    auto announced = read_list(records / name).value_or(FileList{});
    const auto kept = current_ ? read_list(records / current_->file_list) : FileList{};
    const auto kept_paths = paths_of(kept.value_or(announced));
    // The user may have put a file of their own at one of these paths since.
    std::erase_if(announced,
                  [&](const FileRecord& file) { return kept_paths.contains(file.path) || is_other_than(file, root_); });
    delete_files(root_, announced);
    if (!current_) {
      os::remove_file(root_ / "version.json");
      os::remove_all(Toolkit::use_file(root_));
    } else if (os::read_own_file(root_ / "version.json") != current_->version_file()) {
      const auto draft = workspace_->new_path();
      os::write_new_file(draft, current_->version_file());
      os::rename(draft, root_ / "version.json");
    }
    os::remove_all(records / name);
  }
}

void TreeUpdate::require_room() const {
  const auto in_the_way = [&](std::string_view path) {
    return Error(Fault::input, os::display(root_ / path) + " is in the way, and cudaup did not put it there",
                 "move it away, then run the command again");
  };
  for (const auto name : folders_of(added_)) {
    if (const auto status = os::status(root_ / name); status && status->type != os::Status::Type::folder) {
      throw in_the_way(name);
    }
  }
  // A file of the toolkit may be replaced. Where the list of those is lost, so may any at the path of one.
  const auto listed = current_ ? read_list(root_ / records_folder / current_->file_list) : FileList{};
  const auto ours = paths_of(listed.value_or(added_));
  for (const auto& file : added_) {
    const auto status = os::status(root_ / file.path);
    if (status &&
        (status->type == os::Status::Type::folder || (!ours.contains(file.path) && is_other_than(file, root_)))) {
      throw in_the_way(file.path);
    }
  }
}

void TreeUpdate::begin(const FileList& kept, FileList added) {
  added_ = std::move(added);
  if (is_in_place_) {
    require_room();
  }
  auto all = added_;
  append(all, kept);
  sort_by_path(all);
  for (const auto& file : all) {
    size_ += file.size;
  }
  const auto text = write_file_list(all);
  file_list_ = "files-" + fingerprint(text) + ".txt";
  const auto staged = folder();
  os::make_folders(staged / records_folder);
  os::write_new_file(staged / records_folder / file_list_, text);
  for (const auto name : folders_of(added_)) {
    os::make_folders(staged / name);
  }
}

void TreeUpdate::prepare(Receipt receipt, Owner owner, Strings preferred_older_trees) {
  receipt.file_list = file_list_;
  receipt.size = size_;
  const auto& next = next_.emplace(Toolkit{std::move(receipt), root_.filename().string(), root_, false,
                                           std::move(owner), std::move(preferred_older_trees)});
  os::write_new_file(folder() / "version.json", next.version_file());
  os::File::open_or_create(Toolkit::use_file(folder()));
  os::write_new_file(Toolkit::receipt_file(folder()), next.receipt_text());
  os::make_folders(root_.parent_path());
  os::flush_filesystem(folder());
}

void TreeUpdate::move_into_place() const {
  const auto staged = folder();
  const auto move = [&](const Path& path) { move_over(staged / path, root_ / path); };
  os::make_folders(root_ / records_folder);
  move(Path(records_folder) / file_list_);
  os::flush_folder(root_ / records_folder);
  for (const auto name : folders_of(added_)) {
    os::make_folders(root_ / name);
  }
  for (const auto& file : added_) {
    move(file.path);
  }
  move("version.json");
  // Running commands hold their locks on the one that is there.
  if (!os::status(Toolkit::use_file(root_))) {
    move(Toolkit::use_file(""));
  }
  os::flush_filesystem(root_);
  os::rename(Toolkit::receipt_file(staged), Toolkit::receipt_file(root_));
}

Toolkit TreeUpdate::commit() {
  Cancel::root().check();
  if (is_in_place_) {
    require_room();  // The downloads may have taken a while.
    is_half_moved_ = true;
    move_into_place();
    is_half_moved_ = false;
  } else {
    os::rename(folder(), root_);
  }
  os::flush_folder(is_in_place_ ? root_ / records_folder : root_.parent_path());
  current_ = std::move(next_);
  roll_back();  // Drops the earlier list.
  return current_.value();
}

std::optional<os::File> TreeUpdate::claim(bool force) const {
  const auto path = Toolkit::use_file(root_);
  const auto status = os::status(path);
  auto in_use =
      status && status->type == os::Status::Type::file ? std::optional(os::File::open_to_lock(path)) : std::nullopt;
  if (!force && in_use && in_use->try_lock(os::File::Lock::exclusive) == os::File::LockOutcome::busy) {
    throw Error(Fault::other, os::display(root_) + " is in use by a command that `cudaup run` started",
                "wait for it to end, or add --force");
  }
  return in_use;
}

void TreeUpdate::remove(bool force) {
  const auto files = current_ ? current_->files() : FileList{};
  {
    const auto claimed = claim(force);
    os::remove_all(Toolkit::receipt_file(root_));
  }
  if (current_) {
    os::flush_folder(root_ / records_folder);
  }
  current_.reset();
  delete_files(root_, files);
  roll_back();
}

}  // namespace cudaup
