#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "os/errno_posix.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"

namespace cudaup::os {

namespace {

Path shared_root;  // Set before any thread starts.

}  // namespace

std::optional<Status> status(const Path& path) {
  struct stat raw {};
  if (::lstat(path.c_str(), &raw) != 0) {
    if (errno == ENOENT || errno == ENOTDIR) {
      return std::nullopt;
    }
    throw last_error("look at", path);
  }
  using enum Status::Type;
  static const uid_t user = ::geteuid();
  const auto mode = raw.st_mode & 07777U;
  const auto not_a_file = S_ISDIR(raw.st_mode) ? folder : S_ISLNK(raw.st_mode) ? link : other;
  return Status{.type = S_ISREG(raw.st_mode) ? file : not_a_file,
                .size = static_cast<std::uint64_t>(raw.st_size),
                .modified = raw.st_mtim.tv_sec * 1'000'000'000 + raw.st_mtim.tv_nsec,
                .names = raw.st_nlink,
                .executable = (raw.st_mode & S_IXUSR) != 0,
                .changed = raw.st_ctim.tv_sec * 1'000'000'000 + raw.st_ctim.tv_nsec,
                .is_locked_down = raw.st_uid == user && (mode == 0444 || mode == 0555)};
}

std::vector<FolderEntry> list_entries(const Path& path) {
  using enum Status::Type;
  std::vector<FolderEntry> entries;
  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(path, failure)) {
    std::error_code gone;
    const auto type = entry.is_symlink(gone)        ? link
                      : entry.is_directory(gone)    ? folder
                      : entry.is_regular_file(gone) ? file
                                                    : other;
    entries.push_back({entry.path().filename().string(), type});
  }
  if (failure && failure != std::errc::no_such_file_or_directory && failure != std::errc::not_a_directory) {
    throw Error("cannot list " + display(path), failure);
  }
  return entries;
}

bool try_make_folder(const Path& folder) {
  if (::mkdir(folder.c_str(), 0777) == 0) {
    if (struct stat raw{}; is_shared_with_group(folder) && ::stat(folder.c_str(), &raw) == 0) {
      ::chmod(folder.c_str(), raw.st_mode | S_IWGRP);
    }
    return true;
  }
  const int reason = errno;
  if (struct stat raw{}; reason != ENOENT && ::stat(folder.c_str(), &raw) == 0 && S_ISDIR(raw.st_mode)) {
    return true;
  }
  // Another cudaup can delete the folder between our mkdir and stat. The caller then tries again.
  const bool is_missing = errno == ENOENT && (reason == ENOENT || reason == EEXIST);
  if (!is_missing) {
    errno = reason;
    throw last_error("create the folder", folder);
  }
  return false;
}

void share_with_group(const Path& root) {
  shared_root = root;
}

bool is_shared_with_group(const Path& path) {
  return !shared_root.empty() && is_within(path, shared_root);
}

bool is_group_writable(const Path& folder) {
  struct stat raw {};
  return ::stat(folder.c_str(), &raw) == 0 && (raw.st_mode & S_IWGRP) != 0;
}

bool ignores_read_only() {
  return ::geteuid() == 0;
}

bool copy_ownership(const Path& from, const Path& to) {
  struct stat original {};
  return ::stat(from.c_str(), &original) == 0 && ::chown(to.c_str(), original.st_uid, original.st_gid) == 0 &&
         ::chmod(to.c_str(), original.st_mode & 0777U) == 0;
}

void make_writable(const Path& file) {
  fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
}

void make_link(const std::string& target, const Path& link) {
  if (::symlink(target.c_str(), link.c_str()) == 0) {
    return;
  }
  const bool has_none = errno == EPERM || errno == ENOSYS || errno == EOPNOTSUPP;
  auto error = last_error("make the symbolic link", link);
  if (has_none) {
    error.hint =
        "a Linux toolkit needs a filesystem with symbolic links; choose a folder on another, with CUDAUP_HOME or "
        "--prefix";
  }
  throw Error(error);
}

void remove_if_empty(const Path& folder) {
  ::rmdir(folder.c_str());
}

bool has_posix_files() {
  return true;
}

bool try_hard_link(const Path& existing, const Path& added) {
  return ::link(existing.c_str(), added.c_str()) == 0;
}

void rename(const Path& from, const Path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) {
    throw last_error("write", to);
  }
}

void remove_all(const Path& path) {
  std::error_code failure;
  fs::remove_all(path, failure);
  if (failure && failure != std::errc::no_such_file_or_directory) {
    throw Error("cannot delete " + path.string(), failure);
  }
}

void remove_file(const Path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT && errno != EISDIR) {
    throw last_error("delete", path);
  }
}

void set_modified(const Path& path, std::int64_t seconds) {
  const std::array<timespec, 2> times{{{seconds, 0}, {seconds, 0}}};
  if (::utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0) {
    throw last_error("set the time of", path);
  }
}

void flush_filesystem(const Path& folder) {
  const int handle = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = handle >= 0 && ::syncfs(handle) == 0;
  const int reason = errno;
  ::close(handle);
  if (!flushed) {
    errno = reason;
    throw last_error("flush", folder);
  }
}

void flush_folder(const Path& folder) {
  File::open(folder).sync();
}

std::string display(const Path& path) {
  return path.string();
}

Strings names_starting_with(const Path& folder, const Strings& starts) {
  Strings names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  while (const auto* entry = listing ? ::readdir(listing.get()) : nullptr) {
    const std::string_view name = static_cast<const char*>(entry->d_name);
    if (std::ranges::any_of(starts, [&](const std::string& start) { return name.starts_with(start); })) {
      names.emplace_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace cudaup::os
