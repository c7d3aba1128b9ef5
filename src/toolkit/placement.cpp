#include "toolkit/placement.hpp"

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {

void place(const std::vector<Addition>& additions, const Path& root, Sharing sharing, bool store_is_private) {
  const auto is_taken_over = [&](const Addition& addition) { return store_is_private && !addition.part->is_borrowed; };
  std::atomic<bool> can_clone = true;
  const auto place_one = [&](const Addition& addition) {
    const auto& record = addition.record;
    const Path path = root / record.path;
    const os::Permissions permissions{record.executable, sharing == Sharing::with_store};
    if (record.link) {
      fs::create_symlink(link_target(record.path, *record.link), path);
      return;
    }
    if (addition.part == nullptr) {
      os::write_new_file(path, addition.text, permissions);
      return;
    }
    const auto source = StagedFiles::files_in(addition.part->entry.folder) / addition.source;
    if (can_clone && !is_taken_over(addition)) {
      if (os::File::create(path, permissions).clone_from(os::File::open(source))) {
        return;
      }
      can_clone = false;
      os::remove_all(path);
    }
    if ((sharing == Sharing::with_store || is_taken_over(addition)) && os::try_hard_link(source, path)) {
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
