#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace cudaup {
namespace fs = std::filesystem;
using Path = fs::path;
}  // namespace cudaup

namespace cudaup::os {

struct Permissions {
  bool executable = false;
  bool read_only = false;
};

// An open file. Reads and writes name their position, so threads can share one.
class File {
 public:
  enum class Lock : std::uint8_t { shared, exclusive };
  enum class LockOutcome : std::uint8_t { taken, busy, unsupported };

  // Empty where the file does not exist.
  static std::optional<File> open_if_present(const Path& path);
  static File open(const Path& path);
  // Fails where the path exists, even as a link.
  static File create(const Path& path, Permissions permissions = {});
  // For reading and writing; made where it is missing.
  static File open_or_create(const Path& path);
  // As open_or_create, since NFS locks exclusively only what is open for writing; read-only where it is another user's.
  static File open_to_lock(const Path& path);
  // Gone as soon as it is closed or the process dies.
  static File scratch(const Path& path);

  File(File&& other) noexcept : handle_(std::exchange(other.handle_, closed)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(path_, other.path_);
    return *this;
  }
  ~File();

  // Fills the buffer unless the file ends first.
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
  // From the current position, which also suits pipes. Zero at the end.
  [[nodiscard]] std::size_t read_next(std::span<char> buffer) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  [[nodiscard]] std::uint64_t size() const;
  void resize(std::uint64_t size) const;
  void sync() const;
  // In seconds since 1970. Call it after the last write.
  void set_modified(std::int64_t seconds) const;

  // Shares `source`'s blocks, where the filesystem can.
  [[nodiscard]] bool clone_from(const File& source) const;
  void copy_from(const File& source) const;

  // Writes then pass the page cache by, and must be aligned in address, offset and size.
  static constexpr std::size_t unbuffered_alignment = 4096;
  void prefer_unbuffered(std::uint64_t final_size) const;
  // Makes sure that flush_filesystem covers this file, and has little left to do.
  void begin_flush() const;
  // Gives back the space of a range that will not be read again, where the filesystem can.
  void discard(std::uint64_t offset, std::uint64_t size) const;

  // Held until the file is closed or the process dies.
  [[nodiscard]] LockOutcome try_lock(Lock kind) const;
  // False once the file has been deleted or replaced.
  [[nodiscard]] bool is_still_at_its_path() const;
  // Keeps the file, and so its lock, open for as long as the program that os::hand_over_to starts.
  void keep_open_in_child() const;

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  static constexpr std::intptr_t closed = -1;
  File(std::intptr_t handle, Path path) : handle_(handle), path_(std::move(path)) {}

  std::intptr_t handle_;
  Path path_;
};

}  // namespace cudaup::os
