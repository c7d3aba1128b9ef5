#include "toolkit/removal.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "source/supplier.hpp"
#include "store/store.hpp"
#include "toolkit/abandoned.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/tree_update.hpp"

namespace cudaup {
namespace {

// Gives their names. One that is in use, or whose owner cannot be looked at, stays.
Strings remove_abandoned_toolkits(const Home& home, bool dry_run, Reporter& reporter) {
  Strings names;
  for (const auto& toolkit : toolkits_within(home, {})) {
    try {
      if (const auto why = toolkit.in_site_home ? "" : why_abandoned(toolkit); !why.empty()) {
        if (!dry_run) {
          remove_toolkit(home, toolkit.name, false, reporter, [](const Path&) {});
        }
        reporter.info(fmt::format("{} {}, as {}", dry_run ? "would remove" : "removed", toolkit.name, why));
        names.push_back(toolkit.name);
      }
    } catch (const Error& error) {
      reporter.info("keeping " + toolkit.name + ": " + error.summary());
    }
  }
  return names;
}

void report_remains(const Path& root, Reporter& reporter) {
  os::remove_if_empty(root);
  if (auto names = os::list_folder(root); !names.empty() && !contains(names, records_folder)) {
    names.resize(std::min<std::size_t>(names.size(), 10));
    reporter.warn("left " + os::display(root) + ", which holds files that cudaup did not put there, under " +
                  join(names, ", "));
  }
}

}  // namespace

Garbage collect_garbage(const Home& home, bool dry_run, Reporter& reporter,
                        const std::function<std::vector<Path>()>& more) {
  Garbage garbage(dry_run);
  if (!os::status(home.root())) {
    return garbage;
  }

  const auto abandoned = remove_abandoned_toolkits(home, dry_run, reporter);
  const auto lock = home.lock(os::File::Lock::exclusive, reporter);
  const Store store(home.store(), true);

  // A receipt that cannot be read stops everything, as it may name anything.
  std::vector<Archive> named;
  for (const auto& name : os::list_folder(home.toolkits())) {
    const auto root = home.toolkits() / name;
    if (const auto toolkit = contains(abandoned, name) && dry_run ? std::nullopt : Toolkit::open(root)) {
      for (const auto& piece : pieces_of(toolkit->selection.components)) {
        named.push_back(file_of(piece.part.source));
      }
    }
    if (!dry_run && os::status(root / records_folder)) {
      const TreeUpdate rolls_back_what_was_interrupted(root, home.workspace(name), reporter);
    }
    if (!dry_run) {
      os::remove_if_empty(root);
    }
  }

  garbage.empty_work_folder(home.workspaces());
  for (const auto& name : os::list_folder(home.root())) {
    if (os::is_temporary(name)) {
      garbage.discard(home.root() / name);
    }
  }
  for (const auto& path : more()) {
    garbage.discard(path);
    ++garbage.leftovers;
  }
  garbage.sweep(store, named);
  return garbage;
}

void remove_toolkit(const Home& home, const std::string& name, bool force, Reporter& reporter,
                    const AfterRemoval& after) {
  const auto lock = home.lock(os::File::Lock::shared, reporter);
  {
    TreeUpdate tree(home.toolkits() / name, home.workspace(name), reporter);
    std::vector<StoreEntry> stored;
    for (const auto& piece : tree.current() ? pieces_of(tree.current()->selection.components) : std::vector<Piece>{}) {
      for (auto& entry : Store(home.store(), true).entries_for(supplier_of(piece.part.source).store_key(piece))) {
        // Two parts may have come from one entry.
        if (std::ranges::find(stored, entry.folder, &StoreEntry::folder) == stored.end()) {
          stored.push_back(std::move(entry));
        }
      }
    }
    std::vector<StoreEntry*> linked;
    linked.reserve(stored.size());
    for (auto& entry : stored) {
      linked.push_back(&entry);
    }
    StoreEntry::while_relinking(linked, [&] { tree.remove(force); });
    std::ranges::for_each(stored, &StoreEntry::seal);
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
