#include "os/files.hpp"

#include <fmt/format.h>

#include <array>
#include <random>

#include "base/cancel.hpp"
#include "base/error.hpp"
#include "os/process.hpp"

namespace cudaup::os {

std::optional<std::string> read_file(const Path& path, std::size_t limit) {
  const auto file = File::open_if_present(path);
  if (!file) {
    return std::nullopt;
  }
  std::string text;
  read_pieces(*file, [&](std::string_view piece) {
    if (piece.size() > limit - text.size()) {
      throw Error(Fault::input, fmt::format("{} is larger than the limit of {} KiB", display(path), limit / kibibyte),
                  "check that it is the right file");
    }
    text += piece;
  });
  return text;
}

std::optional<std::string> read_own_file(const Path& path) {
  if (std::error_code absent; fs::is_other(path, absent)) {
    throw Error(Fault::integrity, display(path) + " is not a regular file", "delete it");
  }
  return read_file(path);
}

void require_replaceable(const Path& path) {
  std::error_code absent;
  if (const auto there = fs::status(path, absent); fs::exists(there) && !fs::is_regular_file(there)) {
    throw Error(Fault::input, display(path) + " is not a regular file, and cudaup does not replace it",
                "name a plain file");
  }
}

void require_own_folder(const Path& path) {
  if (const auto there = os::status(path); there && there->type != Status::Type::folder) {
    throw Error(Fault::input, display(path) + " is a link or a file, where cudaup keeps a folder of its own",
                "move it away, then run the command again");
  }
}

void read_pieces(const File& file, const std::function<void(std::string_view)>& take) {
  std::array<char, 128 * kibibyte> buffer;  // Left unset: small files should not pay for clearing it.
  while (const auto count = file.read_next(buffer)) {
    take({buffer.data(), count});
  }
}

Sha256 sha256_of_file(const File& file) {
  Sha256Hasher hasher;
  read_pieces(file, [&](std::string_view piece) {
    Cancel::root().check();
    hasher.add(piece);
  });
  return hasher.finish();
}

void write_new_file(const Path& path, std::string_view text, Permissions permissions) {
  const auto file = File::create(path, permissions);
  file.write_at(0, text);
  file.begin_flush();
}

void replace_file(const Path& path, std::string_view text, Durability durability) {
  const auto write = [&](const File& file) { file.write_at(0, text); };
  replace_file(path, write, durability);
}

void replace_file(const Path& path, const std::function<void(const File&)>& write, Durability durability) {
  require_replaceable(path);
  make_folders(path.parent_path());
  const Discarded draft(temporary_beside(path));
  {
    const auto file = File::create(draft.path());
    write(file);
    if (durability == Durability::flushed) {
      file.sync();
    }
  }
  os::rename(draft.path(), path);
}

void edit_users_file(const Path& path, std::string_view text) {
  if (!os::status(path)) {
    replace_file(path, text);
    return;
  }
  const auto target = fs::canonical(path);
  require_replaceable(target);
  const Discarded draft(temporary_beside(target));
  replace_file(draft.path(), text);
  if (fs::hard_link_count(target) == 1 && copy_ownership(target, draft.path())) {
    os::rename(draft.path(), target);
    return;
  }
  // Only writing in place keeps its other names, or an owner that this user cannot give a new file.
  const auto file = File::open_or_create(target);
  file.write_at(0, text);
  file.resize(text.size());
  file.sync();
}

Path temporary_beside(const Path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".{}.{:08x}{:08x}.cudaup-tmp", path.filename().string(), random(), random());
}

bool is_temporary(std::string_view name) {
  return matches_glob(name, ".*.cudaup-tmp");
}

void make_folders(const Path& folder) {
  if (folder.empty() || try_make_folder(folder)) {
    return;
  }
  if (folder.has_relative_path()) {
    make_folders(folder.parent_path());
  }
  if (!try_make_folder(folder)) {
    throw Error("cannot create the folder " + display(folder),
                std::make_error_code(std::errc::no_such_file_or_directory));
  }
}

std::uint64_t free_space(Path path) {
  while (!os::status(path) && path.has_relative_path()) {
    path = path.parent_path();
  }
  std::error_code failure;
  const auto space = fs::space(path, failure);
  // Some network and FUSE filesystems report no size at all.
  return failure || space.capacity == 0 ? std::numeric_limits<std::uint64_t>::max() : space.available;
}

Path absolute(const Path& path) {
  const Path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

Path user_path(const std::string& text) {
  if (trim(text).empty()) {
    throw Error(Fault::input, "a path is empty", "name a folder or file");
  }
  const auto home = variable("HOME");
  return os::absolute(home && (text == "~" || text.starts_with("~/")) ? *home + text.substr(1) : text);
}

bool is_within(const Path& path, const Path& folder) {
  const auto relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

Discarded::~Discarded() {
  try {
    os::remove_all(path_);
  } catch (const std::exception&) {
    // What cannot be deleted now is left for `gc`.
  }
}

Strings list_folder(const Path& folder) {
  auto names = map_to(list_entries(folder), [](const FolderEntry& entry) { return entry.name; });
  std::ranges::sort(names);
  return names;
}

std::vector<FolderEntry> readable_entries(const Path& folder) {
  try {
    return list_entries(folder);
  } catch (const Error&) {
    return {};
  } catch (const fs::filesystem_error&) {
    return {};
  }
}

}  // namespace cudaup::os
