#include <algorithm>
#include <vector>

#include "os/api_windows.hpp"
#include "os/file.hpp"

namespace cudaup::os {
namespace {

HANDLE native(std::intptr_t handle) {
  return reinterpret_cast<HANDLE>(handle);
}

// Shared in every way, so that others can rename and delete as they can on POSIX. Negative where it fails.
std::intptr_t open_handle(const Path& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  HANDLE handle = INVALID_HANDLE_VALUE;
  despite_scanners([&] {
    handle = CreateFileW(extended(path).c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                         nullptr, disposition, flags, nullptr);
    return handle != INVALID_HANDLE_VALUE;
  });
  return reinterpret_cast<std::intptr_t>(handle);
}

std::intptr_t checked(std::intptr_t handle, const char* verb, const Path& path) {
  if (handle < 0) {
    throw last_error(verb, path);
  }
  return handle;
}

OVERLAPPED at(std::uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  return position;
}

DWORD one_call(std::size_t size) {
  return static_cast<DWORD>(std::min<std::size_t>(size, std::size_t{1} << 30U));
}

constexpr DWORD read_write = GENERIC_READ | GENERIC_WRITE;

}  // namespace

std::optional<File> File::open_if_present(const Path& path) {
  const auto handle = open_handle(path, GENERIC_READ, OPEN_EXISTING);
  return handle < 0 && last_error_is_absence() ? std::nullopt
                                               : std::optional(File(checked(handle, "open", path), path));
}

File File::open(const Path& path) {
  return {checked(open_handle(path, GENERIC_READ, OPEN_EXISTING), "open", path), path};
}

File File::create(const Path& path, Permissions permissions) {
  const DWORD attributes = permissions.read_only ? FILE_ATTRIBUTE_READONLY : FILE_ATTRIBUTE_NORMAL;
  return {checked(open_handle(path, read_write, CREATE_NEW, attributes), "create", path), path};
}

File File::open_or_create(const Path& path) {
  return {checked(open_handle(path, read_write, OPEN_ALWAYS), "write", path), path};
}

File File::open_to_lock(const Path& path) {
  return open_or_create(path);
}

File File::scratch(const Path& path) {
  const DWORD flags = FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE;
  return {checked(open_handle(path, read_write, CREATE_ALWAYS, flags), "write", path), path};
}

File::~File() {
  if (handle_ != closed) {
    CloseHandle(native(handle_));
  }
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  for (DWORD count = 1; filled < buffer.size() && count > 0; filled += count) {
    auto position = at(offset + filled);
    if (ReadFile(native(handle_), &buffer[filled], one_call(buffer.size() - filled), &count, &position) == 0 &&
        GetLastError() != ERROR_HANDLE_EOF) {
      throw last_error("read", path_);
    }
  }
  return filled;
}

std::size_t File::read_next(std::span<char> buffer) const {
  DWORD count = 0;
  if (ReadFile(native(handle_), buffer.data(), one_call(buffer.size()), &count, nullptr) == 0 &&
      GetLastError() != ERROR_BROKEN_PIPE) {
    throw last_error("read", path_);
  }
  return count;
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count), offset += count) {
    auto position = at(offset);
    if (WriteFile(native(handle_), bytes.data(), one_call(bytes.size()), &count, &position) == 0) {
      throw last_error("write", path_);
    }
  }
}

std::uint64_t File::size() const {
  LARGE_INTEGER size{};
  if (GetFileSizeEx(native(handle_), &size) == 0) {
    throw last_error("read", path_);
  }
  return static_cast<std::uint64_t>(size.QuadPart);
}

void File::set_modified(std::int64_t seconds) const {
  const FILETIME time = file_time(seconds);
  SetFileTime(native(handle_), nullptr, nullptr, &time);  // A filesystem that keeps no times still works.
}

void File::resize(std::uint64_t size) const {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  if (SetFileInformationByHandle(native(handle_), FileEndOfFileInfo, &end, sizeof end) == 0) {
    throw last_error("resize", path_);
  }
}

void File::sync() const {
  if (FlushFileBuffers(native(handle_)) == 0) {
    throw last_error("flush", path_);
  }
}

bool File::clone_from(const File& /*source*/) const {
  return false;  // NTFS has no reflinks.
}

void File::copy_from(const File& source) const {
  std::vector<char> buffer(static_cast<std::size_t>(std::min<std::uint64_t>(source.size() + 1, 1U << 20U)));
  for (std::uint64_t offset = 0, size = source.size(); offset < size; offset += buffer.size()) {
    write_at(offset, {buffer.data(), source.read_at(offset, buffer)});
  }
}

void File::prefer_unbuffered(std::uint64_t final_size) const {
  // Writes stay buffered, but the space is taken in one piece.
  FILE_ALLOCATION_INFO space{};
  space.AllocationSize.QuadPart = static_cast<LONGLONG>(final_size);
  SetFileInformationByHandle(native(handle_), FileAllocationInfo, &space, sizeof space);
}

void File::begin_flush() const {
  sync();  // Only an administrator may flush a whole volume.
}

void File::discard(std::uint64_t /*offset*/, std::uint64_t /*size*/) const {}

File::LockOutcome File::try_lock(Lock kind) const {
  // Windows' locks also block reads and writes, so this one covers a byte far past the end.
  auto position = at(std::uint64_t{1} << 40U);
  const DWORD flags = LOCKFILE_FAIL_IMMEDIATELY | (kind == Lock::exclusive ? LOCKFILE_EXCLUSIVE_LOCK : 0);
  if (LockFileEx(native(handle_), flags, 0, 1, 0, &position) != 0) {
    return LockOutcome::taken;
  }
  if (GetLastError() == ERROR_LOCK_VIOLATION || GetLastError() == ERROR_IO_PENDING) {
    return LockOutcome::busy;
  }
  if (GetLastError() == ERROR_NOT_SUPPORTED || GetLastError() == ERROR_INVALID_FUNCTION) {
    return LockOutcome::unsupported;
  }
  throw last_error("lock", path_);
}

bool File::is_still_at_its_path() const {
  FILE_STANDARD_INFO state{};
  if (GetFileInformationByHandleEx(native(handle_), FileStandardInfo, &state, sizeof state) != 0 &&
      state.DeletePending != 0) {
    return false;
  }
  const File named(open_handle(path_, 0, OPEN_EXISTING), path_);
  BY_HANDLE_FILE_INFORMATION a{};
  BY_HANDLE_FILE_INFORMATION b{};
  return named.handle_ != closed && GetFileInformationByHandle(native(handle_), &a) != 0 &&
         GetFileInformationByHandle(native(named.handle_), &b) != 0 && a.nFileIndexLow == b.nFileIndexLow &&
         a.nFileIndexHigh == b.nFileIndexHigh;
}

void File::keep_open_in_child() const {
  // This process waits for the child, and holds the file itself.
}

}  // namespace cudaup::os
