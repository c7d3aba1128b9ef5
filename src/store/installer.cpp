#include "store/installer.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"
#include "store/installed.hpp"
#include "store/placement.hpp"
#include "store/reproducible.hpp"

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

const Home& require_home(const std::optional<Home>& home) {
  if (!home) {
    throw Error(Fault::input, "cudaup has nowhere to keep toolkits, as HOME is not set",
                "set CUDAUP_HOME, or use --prefix");
  }
  return *home;
}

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
    : home_(std::move(home)), native_platform_(std::move(native_platform)), mirrors_(mirrors), reporter_(reporter) {
  os::catch_interrupts();
}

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

std::unique_ptr<TreeUpdate> Installer::open_tree(const Selection& wanted, const Destination& destination,
                                                 bool must_be_new) {
  const auto has_room = [&](const TreeUpdate& tree) {
    const auto& current = tree.current();
    return !current || (must_be_new ? current->selection.covers(wanted) : current->selection.can_take(wanted));
  };
  if (!destination.prefix) {
    auto tree = destination.own_tree ? nullptr : open_managed(release_tree_name(wanted, native_platform_));
    if (tree && has_room(*tree)) {
      return tree;
    }
    tree.reset();
    return open_managed(keyed_tree_name(wanted));
  }
  source_date_epoch();
  if (destination.fills_store) {
    locked_home();
  }
  auto tree = std::make_unique<TreeUpdate>(*destination.prefix, reporter_);
  if (!has_room(*tree)) {
    const auto path = os::display(*destination.prefix);
    throw Error(Fault::input,
                fmt::format("{} holds a CUDA {} toolkit that this one cannot be added to", path,
                            tree->current()->selection.release.text()),
                "choose another folder, or empty it first: cudaup remove --prefix " + shell_word(path));
  }
  return tree;
}

Toolkit Installer::install(const Selection& wanted, const Destination& destination) {
  auto tree = open_tree(wanted, destination);
  auto toolkit = tree->current();
  if (!toolkit || !toolkit->selection.covers(wanted)) {
    std::vector<Component> missing;
    std::copy_if(wanted.components.begin(), wanted.components.end(), std::back_inserter(missing),
                 [&](const Component& component) { return !toolkit || !toolkit->selection.covers(component); });
    auto whole = toolkit ? toolkit->selection : wanted;
    whole.add(wanted);
    toolkit = add(*tree, whole, missing, toolkit ? toolkit->files() : FileList{}, destination, Store::Trust::seal);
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
  add(*tree, current->selection, components, kept, destination, Store::Trust::nothing);
  return damage;
}

Toolkit Installer::add(TreeUpdate& tree, const Selection& whole, const std::vector<Component>& components,
                       const FileList& kept, const Destination& destination, Store::Trust trust) {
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
        any(os::list_folder(store.work()), is_download)) {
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
  return tree.commit(std::move(receipt), [&] {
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
