#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "base/text.hpp"
#include "os/errno_posix.hpp"
#include "os/file.hpp"
#include "os/filesystem.hpp"

namespace cudaup::os {
namespace {

int fd(std::intptr_t handle) {
  return static_cast<int>(handle);
}

int open_or_throw(const Path& path, int flags, mode_t mode, const char* verb) {
  const int handle = ::open(path.c_str(), flags | O_CLOEXEC, mode);
  if (handle < 0) {
    throw last_error(verb, path);
  }
  return handle;
}

}  // namespace

std::optional<File> File::open_if_present(const Path& path) {
  const int handle = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle >= 0) {
    return File(handle, path);
  }
  if (errno == ENOENT || errno == ENOTDIR) {
    return std::nullopt;
  }
  throw last_error("open", path);
}

File File::open(const Path& path) {
  return {open_or_throw(path, O_RDONLY, 0, "open"), path};
}

File File::create(const Path& path, Permissions permissions) {
  const mode_t mode = (permissions.executable ? 0555U : 0444U) | (permissions.read_only ? 0U : 0200U);
  return {open_or_throw(path, O_RDWR | O_CREAT | O_EXCL, mode, "create"), path};
}

File File::open_or_create(const Path& path) {
  File file(open_or_throw(path, O_RDWR | O_CREAT | O_NOFOLLOW, 0644, "write"), path);
  if (is_shared_with_group(path)) {
    ::fchmod(fd(file.handle_), 0664);  // Fails on another user's, which is so already.
  }
  return file;
}

File File::open_to_lock(const Path& path) {
  try {
    return open_or_create(path);
  } catch (const Error& error) {
    const int handle =
        error.os_reason == std::errc::permission_denied ? ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (handle < 0) {
      throw;
    }
    return {handle, path};
  }
}

File File::scratch(const Path& path) {
  File file = open_or_create(path);
  ::unlink(path.c_str());
  return file;
}

File::~File() {
  if (handle_ != closed) {
    ::close(fd(handle_));
  }
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const auto count =
        ::pread(fd(handle_), &buffer[filled], buffer.size() - filled, static_cast<off_t>(offset + filled));
    if (count < 0) {
      throw last_error("read", path_);
    }
    if (count == 0) {
      break;
    }
    filled += static_cast<std::size_t>(count);
  }
  return filled;
}

std::size_t File::read_next(std::span<char> buffer) const {
  const auto count = ::read(fd(handle_), buffer.data(), buffer.size());
  if (count < 0) {
    throw last_error("read", path_);
  }
  return static_cast<std::size_t>(count);
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    auto count = ::pwrite(fd(handle_), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    // Some filesystems accept O_DIRECT and only refuse the write.
    if (count < 0 && errno == EINVAL && ::fcntl(fd(handle_), F_SETFL, 0) == 0) {
      count = ::pwrite(fd(handle_), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    }
    if (count < 0) {
      throw last_error("write", path_);
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

std::uint64_t File::size() const {
  struct stat status {};
  if (::fstat(fd(handle_), &status) != 0) {
    throw last_error("read", path_);
  }
  return static_cast<std::uint64_t>(status.st_size);
}

void File::set_modified(std::int64_t seconds) const {
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {seconds, 0}}};
  ::futimens(fd(handle_), times.data());  // A filesystem that keeps no times still holds a working toolkit.
}

void File::resize(std::uint64_t size) const {
  if (::ftruncate(fd(handle_), static_cast<off_t>(size)) != 0) {
    throw last_error("resize", path_);
  }
}

void File::sync() const {
  if (::fsync(fd(handle_)) != 0 && errno != EINVAL) {
    throw last_error("flush", path_);
  }
}

bool File::clone_from(const File& source) const {
  constexpr unsigned long ficlone = _IOW(0x94, 9, int);  // The headers of glibc 2.17's kernels lack the name.
  return ::ioctl(fd(handle_), ficlone, fd(source.handle_)) == 0;
}

void File::copy_from(const File& source) const {
  constexpr std::size_t step = std::size_t{1} << 30U;
  off_t offset = 0;
  for (ssize_t count = 1; count != 0;) {
    count = ::sendfile(fd(handle_), fd(source.handle_), &offset, step);
    if (count < 0) {
      throw last_error("write", path_);
    }
  }
}

void File::prefer_unbuffered(std::uint64_t final_size) const {
  // Both are hints: a full disk shows at the write.
  ::fallocate(fd(handle_), 0, 0, static_cast<off_t>(final_size));
  ::fcntl(fd(handle_), F_SETFL, O_DIRECT);
}

void File::begin_flush() const {
  // A toolkit's headers reach the disk while its programs are being decoded. A flood of them is faster left to syncfs.
  constexpr int most_small_files = 4096;
  static std::atomic<int> small_files = 0;
  if (size() >= 64 * kibibyte || ++small_files <= most_small_files) {
    ::sync_file_range(fd(handle_), 0, 0, SYNC_FILE_RANGE_WRITE);
  }
}

void File::discard(std::uint64_t offset, std::uint64_t size) const {
  constexpr int punch_hole_and_keep_size = 0x03;  // Likewise unnamed in old headers.
  ::fallocate(fd(handle_), punch_hole_and_keep_size, static_cast<off_t>(offset), static_cast<off_t>(size));
}

File::LockOutcome File::try_lock(Lock kind) const {
  if (::flock(fd(handle_), (kind == Lock::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
    return LockOutcome::taken;
  }
  if (errno == EWOULDBLOCK || errno == EACCES) {
    return LockOutcome::busy;
  }
  if (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP) {
    return LockOutcome::unsupported;
  }
  throw last_error("lock", path_);
}

bool File::is_still_at_its_path() const {
  struct stat held {};
  struct stat named {};
  return ::fstat(fd(handle_), &held) == 0 && ::stat(path_.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

void File::keep_open_in_child() const {
  ::fcntl(fd(handle_), F_SETFD, 0);
}

}  // namespace cudaup::os
