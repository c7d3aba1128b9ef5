#include "toolkit/placement.hpp"

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {
namespace {

// A link has the stored file's mode, which must therefore be the right one.
bool try_share(const Path& source, const Path& path, const FileRecord& record, Sharing sharing) {
  const auto stored = sharing != Sharing::none ? os::status(source) : std::nullopt;
  if (!stored || !stored->is_locked_down || (os::has_posix_files() && stored->executable != record.executable)) {
    return false;
  }
  if (sharing == Sharing::read_only) {
    return os::try_hard_link(source, path);
  }
  if (stored->names != 1 || !os::try_hard_link(source, path)) {
    return false;
  }
  // Another cudaup may have linked it between our look and our link.
  if (const auto linked = os::status(path); !linked || linked->names != 2) {
    os::remove_file(path);
    return false;
  }
  if (sharing == Sharing::writable) {
    os::make_writable(path);
  }
  return true;
}

}  // namespace

void place(const std::vector<Addition>& additions, const Path& root, Sharing sharing, bool store_is_private) {
  std::atomic<bool> can_clone = true;
  const auto place_one = [&](const Addition& addition) {
    const auto& record = addition.record;
    const Path path = root / record.path;
    const os::Permissions permissions{record.executable,
                                      sharing == Sharing::read_only || sharing == Sharing::with_store_only};
    if (record.link) {
      os::make_link(record.link_text(), path);
      return;
    }
    if (addition.part == nullptr) {
      os::write_new_file(path, addition.text, permissions);
      return;
    }
    const auto source = StagedFiles::files_in(addition.part->entry.folder) / addition.source;
    const bool is_taken_over = store_is_private && !addition.part->is_borrowed;
    if (is_taken_over && os::try_hard_link(source, path)) {
      return;
    }
    if (can_clone) {
      if (os::File::create(path, permissions).clone_from(os::File::open(source))) {
        return;
      }
      can_clone = false;
      os::remove_all(path);
    }
    if (!addition.part->is_borrowed && try_share(source, path, record, sharing)) {
      return;
    }
    const auto copy = os::File::create(path, permissions);
    copy.copy_from(os::File::open(source));
    copy.begin_flush();
  };
  parallel_runs(additions.size(), std::min<std::size_t>(os::core_count(), 8), Cancel::root(),
                [&](std::size_t i) { place_one(additions[i]); });
}

}  // namespace cudaup
