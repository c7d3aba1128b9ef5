#include "toolkit/installer.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/placement.hpp"
#include "toolkit/reproducible.hpp"

namespace cudaup {
namespace {

std::uint64_t bytes_to_copy(const Arrangement& arrangement, bool store_is_private) {
  std::uint64_t total = 0;
  for (const auto& addition : arrangement.additions) {
    total += addition.part != nullptr && (addition.part->is_borrowed || !store_is_private) ? addition.record.size : 0;
  }
  return total;
}

}  // namespace

std::vector<Damage> find_damage(const Toolkit& toolkit) {
  auto files = toolkit.files();
  // The largest first, so that no core is left with one at the end.
  std::stable_sort(files.begin(), files.end(),
                   [](const FileRecord& a, const FileRecord& b) { return a.size > b.size; });
  std::vector<Damage> damage;
  std::mutex mutex;
  parallel_for(files.size(), 2 * os::core_count(), Cancel::root(), [&](std::size_t index, const Cancel& /*cancel*/) {
    if (auto problem = check_file(toolkit.root, files[index])) {
      const std::lock_guard lock(mutex);
      damage.push_back({files[index], std::move(*problem)});
    }
  });
  // An install that is under way, or was killed, may have written the next version.json already.
  if (const auto text = os::read_file(toolkit.root / "version.json");
      text != toolkit.version_file() && !TreeUpdate::has_leftovers(toolkit)) {
    damage.push_back({{.path = "version.json"}, text ? "changed" : "missing"});
  }
  std::sort(damage.begin(), damage.end(), [](const Damage& a, const Damage& b) { return a.file.path < b.file.path; });
  return damage;
}

Installer::Installer(std::optional<Home> home, std::string native_platform, const Mirrors& mirrors, Reporter& reporter)
    : home_(std::move(home)), native_platform_(std::move(native_platform)), mirrors_(mirrors), reporter_(reporter) {}

const Home& Installer::locked_home() {
  const auto& home = require_home(home_);
  if (!home_lock_) {
    home_lock_ = home.lock(os::File::Lock::shared, reporter_);
  }
  return home;
}

std::unique_ptr<TreeUpdate> Installer::open_managed(const std::string& name) {
  const auto& home = locked_home();
  return std::make_unique<TreeUpdate>(home.toolkits() / name, home.workspace(name), reporter_);
}

std::unique_ptr<TreeUpdate> Installer::open_tree(const Selection& wanted, const Destination& destination) {
  std::unique_ptr<TreeUpdate> tree;
  if (!destination.prefix) {
    for (const auto& name : tree_names_for(wanted, destination, native_platform_)) {
      tree.reset();  // Only one tree is locked at a time.
      tree = open_managed(name);
      if (!tree->current() || has_room(*tree->current(), wanted, destination)) {
        break;
      }
    }
    return tree;
  }
  source_date_epoch();  // A bad value is refused before anything is written.
  if (destination.fills_store) {
    locked_home();
  }
  tree = std::make_unique<TreeUpdate>(*destination.prefix, reporter_);
  require_room(tree->current(), wanted, destination);
  return tree;
}

Toolkit Installer::install(const Selection& wanted, const Destination& destination) {
  auto tree = open_tree(wanted, destination);
  auto toolkit = tree->current();
  Change change{.whole = wanted, .components = wanted.components};
  if (toolkit) {
    // What `wanted` says of a component goes before the receipt, which may have taken it from a lock.
    change.whole.add(toolkit->selection);
    change.kept = toolkit->files();
    std::erase_if(change.components, [&](const Component& component) { return toolkit->selection.covers(component); });
  }
  change.standing = standing_after(toolkit, change.whole, destination, home_);
  if (!toolkit || !change.components.empty() || change.standing != toolkit->standing) {
    toolkit = add(*tree, change, destination);
  }
  tree.reset();
  finish(*toolkit, destination);
  return *toolkit;
}

std::vector<Damage> Installer::repair(const Toolkit& toolkit, bool is_standalone) {
  const Destination destination{.prefix = is_standalone ? std::optional(toolkit.root) : std::nullopt};
  auto tree = is_standalone ? std::make_unique<TreeUpdate>(toolkit.root, reporter_) : open_managed(toolkit.name);
  const auto current = tree->current();
  auto damage = current ? find_damage(*current) : std::vector<Damage>{};
  if (!current || damage.empty()) {
    return damage;
  }
  std::unordered_set<std::string> paths;
  Strings owners;
  for (const auto& [file, problem] : damage) {
    paths.insert(file.path);
    add_once(owners, file.owner);
  }
  auto kept = current->files();
  std::erase_if(kept, [&](const FileRecord& file) { return paths.contains(file.path); });
  auto components = current->selection.components;
  std::erase_if(components, [&](const Component& c) { return !contains(owners, owner_name(c, current->selection)); });
  add(*tree, {current->selection, current->standing, components, kept, Store::Trust::nothing}, destination);
  return damage;
}

Toolkit Installer::add(TreeUpdate& tree, const Change& change, const Destination& destination) {
  const auto& [whole, standing, components, kept, trust] = change;
  const bool store_is_private = destination.prefix && !destination.fills_store;
  const Store store = store_is_private ? Store(tree.workspace() / "store", false) : Store(locked_home().store(), true);
  const auto reading = store_is_private && home_ ? home_->lock_for_reading() : std::nullopt;
  const auto shared = reading ? std::optional(Store(home_->store(), true)) : std::nullopt;
  std::vector<Acquired> parts;
  try {
    parts = acquire(components, {store, shared ? &*shared : nullptr, mirrors_, reporter_, trust});
  } catch (const Error& error) {
    const auto is_download = [](const std::string& name) { return name.ends_with(".part"); };
    if (store_is_private && (error.fault == Fault::network || error.fault == Fault::interrupted) &&
        std::ranges::any_of(os::list_folder(store.work()), is_download)) {
      tree.keep_workspace();
    }
    throw;
  }

  const auto arrangement = arrange(whole, parts, kept);
  auto added = map_to(arrangement.additions, [](const Addition& addition) { return addition.record; });
  if (destination.prefix) {
    require_space(tree.root(), bytes_to_copy(arrangement, store_is_private));
  }
  if (trust == Store::Trust::nothing) {
    tree.remove_files(added);  // Only now that their replacements are at hand.
  }
  tree.begin(kept, std::move(added));
  place(arrangement.additions, tree.folder(), destination.prefix ? Sharing::none : Sharing::with_store,
        store_is_private);

  Receipt receipt{.selection = whole, .repaired = tree.current() ? tree.current()->repaired : Strings{}};
  for (const auto& path : arrangement.repaired) {
    add_once(receipt.repaired, path);
  }
  return tree.commit(std::move(receipt), standing, [&] {
    if (store_is_private) {
      return;
    }
    if (destination.prefix) {
      os::flush_filesystem(store.root());
    }
    std::for_each(parts.begin(), parts.end(), [](const Acquired& part) { Store::seal(part.entry); });
  });
}

void Installer::tidy(const Toolkit& standalone) const {
  if (TreeUpdate::has_leftovers(standalone)) {
    const TreeUpdate clears_them(standalone.root, reporter_);
  }
  finish(standalone, {.prefix = standalone.root});
}

void Installer::finish(const Toolkit& toolkit, const Destination& destination) const {
  if (!destination.prefix) {
    require_home(home_).note_change();
  } else if (const auto seconds = source_date_epoch()) {
    set_times(toolkit, *seconds);
  }
}

}  // namespace cudaup
