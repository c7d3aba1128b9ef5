#include "store/garbage.hpp"

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

void list_files(const Path& path, os::Status::Type type, Strings& paths) {
  if (type != os::Status::Type::folder) {
    paths.push_back(path.string());
    return;
  }
  for (const auto& entry : os::list_entries(path)) {
    list_files(path / entry.name, entry.type, paths);
  }
}

}  // namespace

void Garbage::sweep(const Store& store, const std::vector<Archive>& named) {
  empty_work_folder(store.work());
  for (const auto& name : os::list_folder(store.root())) {
    const auto is_its_archive = [&](const Archive& archive) { return Store::is_from(name, archive); };
    if (Store::is_entry(name) && std::ranges::none_of(named, is_its_archive)) {
      components.push_back(name.substr(name.find('-') + 1));
      discard(store.root() / name);
    }
  }
}

void Garbage::empty_work_folder(const Path& folder) {
  os::require_own_folder(folder);
  for (const auto& name : os::list_folder(folder)) {
    leftovers += name.ends_with(".lock") ? 0U : 1U;
    discard(folder / name);
  }
}

void Garbage::discard(const Path& path) {
  Strings files;
  if (const auto found = os::status(path)) {
    list_files(path, found->type, files);
  }
  std::atomic<std::uint64_t> freed = 0;
  parallel_runs(files.size(), deleting_threads, Cancel::root(), [&](std::size_t i) {
    const auto status = os::status(files[i]);
    freed += status && status->names == 1 ? status->size : 0;
    if (!dry_run_) {
      os::remove_file(files[i]);
    }
  });
  if (!dry_run_) {
    os::remove_all(path);
  }
  bytes += freed;
}

}  // namespace cudaup
