#include "store/collect.hpp"

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "store/store.hpp"
#include "store/tree_update.hpp"

namespace cudaup {
namespace {

void list_files(const Path& folder, Strings& paths) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && !entry.is_symlink()) {
      list_files(entry.path(), paths);
    } else {
      paths.push_back(entry.path().string());
    }
  }
}

// Gives the space that deleting it frees: none for a file with another name elsewhere.
std::uint64_t discard(const Path& path, bool dry_run) {
  Strings files;
  const auto top = os::status(path);
  top && top->type == os::Status::Type::folder ? list_files(path, files) : files.push_back(path.string());
  std::atomic<std::uint64_t> freed = 0;
  parallel_runs(files.size(), deleting_threads, Cancel::root(), [&](std::size_t i) {
    const auto status = os::status(files[i]);
    freed += status && status->names == 1 ? status->size : 0;
    if (!dry_run) {
      os::remove_file(files[i]);
    }
  });
  if (!dry_run) {
    os::remove_all(path);
  }
  return freed;
}

void report_remains(const Path& root, Reporter& reporter) {
  os::remove_if_empty(root);
  if (const auto names = os::list_folder(root); !names.empty() && !contains(names, records_folder)) {
    reporter.info("kept " + os::display(root) + ", which holds files that cudaup did not put there");
  }
}

}  // namespace

Garbage collect_garbage(const Home& home, bool dry_run, Reporter& reporter) {
  Garbage garbage;
  if (!os::status(home.root())) {
    return garbage;
  }
  os::catch_interrupts();
  const auto lock = home.lock(os::File::Lock::exclusive, reporter);
  const Store store(home.store(), true);

  // A receipt that cannot be read stops everything, as it may name anything.
  std::vector<Archive> named;
  for (const auto& name : os::list_folder(home.toolkits())) {
    const auto root = home.toolkits() / name;
    if (const auto toolkit = Toolkit::open(root)) {
      for (const auto& component : toolkit->selection.components) {
        named.push_back(component.archive);
      }
    }
    if (!dry_run && os::status(root / records_folder)) {
      const TreeUpdate rolls_back_what_was_interrupted(root, home.workspace(name), reporter);
    }
    if (!dry_run) {
      os::remove_if_empty(root);
    }
  }

  for (const auto& folder : {store.work(), home.workspace("")}) {
    for (const auto& name : os::list_folder(folder)) {
      garbage.leftovers += name.ends_with(".lock") ? 0U : 1U;
      garbage.bytes += discard(folder / name, dry_run);
    }
  }
  for (const auto& name : os::list_folder(home.root())) {
    if (os::is_temporary(name)) {
      garbage.bytes += discard(home.root() / name, dry_run);
    }
  }
  for (const auto& name : os::list_folder(store.root())) {
    if (Store::is_entry(name) && !any(named, [&](const Archive& archive) { return Store::is_from(name, archive); })) {
      garbage.components.push_back(name.substr(name.find('-') + 1));
      garbage.bytes += discard(store.root() / name, dry_run);
    }
  }
  return garbage;
}

void remove_toolkit(const Home& home, const std::string& name, bool force, Reporter& reporter,
                    const AfterRemoval& after) {
  const auto lock = home.lock(os::File::Lock::shared, reporter);
  {
    TreeUpdate tree(home.toolkits() / name, home.workspace(name), reporter);
    tree.remove(force);
    after(tree.root());
    // Still under the tree's lock, or an install could be about to use the folder.
    os::remove_if_empty(tree.root() / records_folder);
    report_remains(tree.root(), reporter);
  }
  home.note_change();
}

void remove_standalone(const Path& root, bool force, Reporter& reporter, const AfterRemoval& after) {
  {
    TreeUpdate tree(root, reporter);
    tree.remove(force);
    after(root);
  }
  report_remains(root, reporter);
}

}  // namespace cudaup
