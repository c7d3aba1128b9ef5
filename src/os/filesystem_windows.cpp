#include "os/api_windows.hpp"
#include "os/files.hpp"

namespace cudaup::os {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

// The path itself, even if it is a link. Null where it cannot be opened.
Handle open_itself(const Path& path, DWORD access) {
  HANDLE handle =
      CreateFileW(extended(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                  OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

bool try_delete(const Path& path) {
  // Since Windows 10 1809: at once, even while open, and without clearing read-only for the file's other names.
  constexpr auto disposition_ex = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
  DWORD delete_like_posix_ignoring_read_only = 0x13;
  if (const auto handle = open_itself(path, DELETE);
      handle && SetFileInformationByHandle(handle.get(), disposition_ex, &delete_like_posix_ignoring_read_only,
                                           sizeof(DWORD)) != 0) {
    return true;
  }
  const auto name = extended(path);
  SetFileAttributesW(name.c_str(), FILE_ATTRIBUTE_NORMAL);
  return DeleteFileW(name.c_str()) != 0 || last_error_is_absence();
}

Status::Type type_of(DWORD attributes) {
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) {
    return Status::Type::file;
  }
  return (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 ? Status::Type::link : Status::Type::folder;
}

}  // namespace

std::optional<Status> status(const Path& path) {
  const auto handle = open_itself(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION raw{};
  if (!handle || GetFileInformationByHandle(handle.get(), &raw) == 0) {
    // A file that is being deleted denies access until its last handle closes.
    if (last_error_is_absence() || GetLastError() == ERROR_ACCESS_DENIED || GetLastError() == ERROR_DELETE_PENDING) {
      return std::nullopt;
    }
    throw last_error("look at", path);
  }
  const auto whole = [](DWORD high, DWORD low) { return (std::uint64_t{high} << 32U) | low; };
  const auto ticks =
      static_cast<std::int64_t>(whole(raw.ftLastWriteTime.dwHighDateTime, raw.ftLastWriteTime.dwLowDateTime));
  FILE_BASIC_INFO basic{};
  GetFileInformationByHandleEx(handle.get(), FileBasicInfo, &basic, sizeof basic);
  return Status{.type = type_of(raw.dwFileAttributes),
                .size = whole(raw.nFileSizeHigh, raw.nFileSizeLow),
                .modified = (ticks - ticks_before_1970) * 100,
                .names = raw.nNumberOfLinks,
                .executable = false,
                .changed = basic.ChangeTime.QuadPart,
                .is_locked_down = (raw.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0};
}

std::vector<FolderEntry> list_entries(const Path& path) {
  std::vector<FolderEntry> entries;
  WIN32_FIND_DATAW entry{};
  auto pattern = extended(path);
  pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
  HANDLE search = INVALID_HANDLE_VALUE;
  if (!despite_scanners([&] { return (search = FindFirstFileW(pattern.c_str(), &entry)) != INVALID_HANDLE_VALUE; })) {
    if (!last_error_is_absence()) {
      throw last_error("list", path);
    }
    return entries;
  }
  do {
    if (auto name = narrow(entry.cFileName); name != "." && name != "..") {
      entries.push_back({std::move(name), type_of(entry.dwFileAttributes)});
    }
  } while (FindNextFileW(search, &entry) != 0);
  FindClose(search);
  return entries;
}

bool try_make_folder(const Path& folder) {
  if (CreateDirectoryW(extended(folder).c_str(), nullptr) != 0) {
    return true;
  }
  const DWORD error = GetLastError();
  const DWORD attributes = GetFileAttributesW(extended(folder).c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    return true;
  }
  SetLastError(error);
  // One that exists and cannot be looked at is being deleted, which is as good as a missing parent.
  const bool is_going = error == ERROR_ALREADY_EXISTS && attributes == INVALID_FILE_ATTRIBUTES;
  return error == ERROR_PATH_NOT_FOUND || is_going ? false : throw last_error("create the folder", folder);
}

void remove_if_empty(const Path& folder) {
  if (const auto found = os::status(folder); found && found->type == Status::Type::folder) {
    RemoveDirectoryW(extended(folder).c_str());
  }
}

bool has_posix_files() {
  return false;
}

bool try_hard_link(const Path& existing, const Path& added) {
  return CreateHardLinkW(extended(added).c_str(), extended(existing).c_str(), nullptr) != 0;
}

// A folder's own access rules pass on to what is made in it.
void share_with_group(const Path& /*root*/) {}

bool is_shared_with_group(const Path& /*path*/) {
  return false;
}

bool is_group_writable(const Path& /*folder*/) {
  return false;
}

bool ignores_read_only() {
  return false;
}

// A new file inherits its folder's access rules, as the old one did.
bool copy_ownership(const Path& /*from*/, const Path& /*to*/) {
  return true;
}

void make_writable(const Path& file) {
  if (SetFileAttributesW(extended(file).c_str(), FILE_ATTRIBUTE_NORMAL) == 0) {
    throw last_error("change", file);
  }
}

void make_link(const std::string& /*target*/, const Path& link) {
  throw Error(Fault::other, "cannot make the symbolic link " + display(link), "do this on Linux");
}

void rename(const Path& from, const Path& to) {
  const DWORD flags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
  // One large DLL that is being scanned holds its whole folder. A folder that is in the way never gives way.
  const auto in_the_way = os::status(to);
  const DWORD seconds = in_the_way && in_the_way->type == Status::Type::folder ? 2 : 60;
  if (!despite_scanners([&] { return MoveFileExW(extended(from).c_str(), extended(to).c_str(), flags) != 0; },
                        seconds)) {
    throw last_error("write", to);
  }
}

void remove_file(const Path& path) {
  const auto found = os::status(path);
  if (found && found->type == Status::Type::file && !despite_scanners([&] { return try_delete(path); })) {
    throw last_error("delete", path);
  }
}

void remove_all(const Path& path) {
  const auto found = os::status(path);
  if (!found || found->type == Status::Type::file) {
    remove_file(path);
    return;
  }
  for (const auto& name : found->type == Status::Type::folder ? list_folder(path) : Strings{}) {
    os::remove_all(path / name);
  }
  const auto remove_folder = [&] {
    const bool is_gone = RemoveDirectoryW(extended(path).c_str()) != 0 || last_error_is_absence();
    if (!is_gone && GetLastError() == ERROR_DIR_NOT_EMPTY) {
      SetLastError(ERROR_SHARING_VIOLATION);  // A deleted file stays until whoever has it open lets go.
    }
    return is_gone;
  };
  if (!despite_scanners(remove_folder)) {
    throw last_error("delete", path);
  }
}

void set_modified(const Path& path, std::int64_t seconds) {
  const FILETIME time = file_time(seconds);
  const auto handle = open_itself(path, FILE_WRITE_ATTRIBUTES);
  if (!handle || SetFileTime(handle.get(), &time, &time, &time) == 0) {
    throw last_error("set the time of", path);
  }
}

// Each file was flushed as it was written, NTFS journals names, and renames are written through.
void flush_filesystem(const Path& /*folder*/) {}
void flush_folder(const Path& /*folder*/) {}

std::string display(const Path& path) {
  return narrow(Path(path).make_preferred().native());
}

Strings names_starting_with(const Path& folder, const Strings& starts) {
  auto names = map_to(readable_entries(folder), [](const FolderEntry& entry) { return entry.name; });
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(starts, [&](const std::string& start) { return name.starts_with(start); });
  });
  std::ranges::sort(names);
  return names;
}

}  // namespace cudaup::os
