#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "os/file.hpp"

namespace cudaup::os {

struct Status {
  enum class Type : std::uint8_t { file, folder, link, other };
  Type type;
  std::uint64_t size;
  std::int64_t modified;  // in nanoseconds
  std::uint64_t names;    // how many hard links it has
  bool executable;
  std::int64_t changed;  // of its content, mode or names. Unlike `modified`, no program can set it
  bool is_locked_down;   // this user's own, and readable but not writable by all
};

// Of the path itself, never of what it links to. Empty where it does not exist.
std::optional<Status> status(const Path& path);

// The names in a folder, sorted; none where it does not exist.
Strings list_folder(const Path& folder);
// Sorted, and far quicker in a large folder. None where it cannot be read.
Strings names_starting_with(const Path& folder, const Strings& starts);
struct FolderEntry {
  std::string name;
  Status::Type type;
};
// In no order, and with no look at each file. None where the folder does not exist.
std::vector<FolderEntry> list_entries(const Path& path);
// The same, and none where it cannot be read.
std::vector<FolderEntry> readable_entries(const Path& folder);
// False where its parent is missing. One that exists is fine.
bool try_make_folder(const Path& folder);
// From now on, the folders and lock files that this process makes under `root` can be written by their group too.
void share_with_group(const Path& root);
bool is_shared_with_group(const Path& path);
bool is_group_writable(const Path& folder);
// Whether this process can write into a read-only file as it is, as root can.
bool ignores_read_only();
// Gives `to` the mode, owner and group of `from`. False where this user may not.
bool copy_ownership(const Path& from, const Path& to);
void make_writable(const Path& file);
void make_link(const std::string& target, const Path& link);

// Leaves a folder that is not empty.
void remove_if_empty(const Path& folder);

// Whether trees may hold symbolic links, and files an executable bit.
bool has_posix_files();
// False where the filesystem cannot make this one.
bool try_hard_link(const Path& existing, const Path& added);
// Replaces a file at `to` in one step.
void rename(const Path& from, const Path& to);
// Deletes a file, or a folder with all in it, read-only or not. Follows no link. A missing path is fine.
void remove_all(const Path& path);
// Deletes a file or link. A missing path, or a folder in its place, is left.
void remove_file(const Path& path);
// Without following a link.
void set_modified(const Path& path, std::int64_t seconds);

// Waits until what was written on the filesystem that holds `folder` would survive a power loss.
void flush_filesystem(const Path& folder);
// The same, for just the names in one folder.
void flush_folder(const Path& folder);

// As the system's own tools write it.
std::string display(const Path& path);

}  // namespace cudaup::os
