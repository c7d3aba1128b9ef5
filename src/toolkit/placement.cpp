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

void finish_recorded_file(const os::File& file, const FileRecord& record) {
  if (record.modified) {
    file.set_modified(*record.modified);
  }
  file.begin_flush();
}

void write_recorded_file(const Path& path, std::string_view bytes, const FileRecord& record, bool read_only) {
  const auto file = os::File::create(path, {record.executable, read_only});
  file.write_at(0, bytes);
  finish_recorded_file(file, record);
}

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
    if (addition.piece == nullptr) {
      write_recorded_file(path, addition.text, record, permissions.read_only);
      return;
    }
    const auto source = StagedFiles::files_in(addition.piece->entry.folder) / addition.source;
    const bool is_taken_over = store_is_private && !addition.piece->is_borrowed;
    if (is_taken_over && os::try_hard_link(source, path)) {
      return;
    }
    if (can_clone) {
      if (const auto clone = os::File::create(path, permissions); clone.clone_from(os::File::open(source))) {
        finish_recorded_file(clone, record);
        return;
      }
      can_clone = false;
      os::remove_all(path);
    }
    if (!addition.piece->is_borrowed && try_share(source, path, record, sharing)) {
      return;
    }
    const auto copy = os::File::create(path, permissions);
    copy.copy_from(os::File::open(source));
    finish_recorded_file(copy, record);
  };
  parallel_runs(additions.size(), std::min<std::size_t>(os::core_count(), 8), Cancel::root(),
                [&](std::size_t i) { place_one(additions[i]); });
}

}  // namespace cudaup
