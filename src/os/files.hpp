#pragma once

#include <functional>
#include <limits>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "os/filesystem.hpp"

// Whole-file and whole-folder operations, the same on every system.
namespace cudaup::os {

// Empty where the file does not exist. One larger than `limit` is Fault::input.
std::optional<std::string> read_file(const Path& path, std::size_t limit = std::numeric_limits<std::size_t>::max());
// For a file that cudaup wrote, in a folder that may have come from anywhere. A pipe or device is Fault::integrity.
std::optional<std::string> read_own_file(const Path& path);
// Refuses a path at which there is a folder, a device or a pipe.
void require_replaceable(const Path& path);
// Refuses a link, or anything else but a folder, where cudaup keeps its own files.
void require_own_folder(const Path& path);
// Hands the file over piece by piece.
void read_pieces(const File& file, const std::function<void(std::string_view)>& take);
// Stops at Ctrl-C.
Sha256 sha256_of_file(const File& file);

void write_new_file(const Path& path, std::string_view text, Permissions permissions = {});

enum class Durability : std::uint8_t { cache, flushed };
// Readers see the old text or the new. Makes the folder where it is missing.
void replace_file(const Path& path, std::string_view text, Durability durability = Durability::flushed);
void replace_file(const Path& path, const std::function<void(const File&)>& write,
                  Durability durability = Durability::flushed);
// For a file that the user keeps: it stays the same file, behind any link and with its mode and owner.
void edit_users_file(const Path& path, std::string_view text);

// A name beside `path` that no other thread or process uses.
Path temporary_beside(const Path& path);
bool is_temporary(std::string_view name);

void make_folders(const Path& folder);
// On the filesystem where `path` is or would be.
std::uint64_t free_space(Path path);
// Absolute, with "." and ".." resolved and no final separator.
Path absolute(const Path& path);

// A path as a user gave it: absolute, and with a leading "~" expanded where no shell did.
Path user_path(const std::string& text);
// Whether `path` is `folder` or lies under it, by their names alone.
bool is_within(const Path& path, const Path& folder);

// Deletes a path when it goes out of scope, so that unfinished work needs no clean-up code.
class Discarded {
 public:
  explicit Discarded(Path path) : path_(std::move(path)) {}
  Discarded(const Discarded&) = delete;
  Discarded& operator=(const Discarded&) = delete;
  ~Discarded();
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace cudaup::os
