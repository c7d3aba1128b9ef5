#include "toolkit/installer.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"
#include "resolve/component_list.hpp"
#include "store/environment_wheel.hpp"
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

Sharing sharing_for(const Destination& destination) {
  if (destination.prefix) {
    return Sharing::none;
  }
  if (destination.is_writable) {
    return Sharing::writable;
  }
  return os::ignores_read_only() ? Sharing::with_store_only : Sharing::read_only;
}

// Also the links and launchers that belong to no component, as those that still apply are made again.
void drop_files_of(const Component& component, const Selection& toolkit, FileList& kept) {
  const auto owner = owner_name(component, toolkit);
  std::erase_if(kept, [&](const FileRecord& file) { return file.owner == owner || file.owner.empty(); });
}

// A wider filter only adds files. Another carrier, or libraries in place of stubs, replaces the component's.
void drop_what_changes_form(const Toolkit& toolkit, const std::vector<Component>& coming, FileList& kept) {
  for (const auto& own : toolkit.selection.components) {
    const auto* next = find_first(coming, [&](const Component& other) { return other.same_place(own); });
    if (next != nullptr && (next->carrier().sha256 != own.carrier().sha256 || own.filter == Filter::link_only)) {
      drop_files_of(own, toolkit.selection, kept);
    }
  }
}

// The built-in data says what an installer holds, and only unpacking it shows whether it does.
void leave_out_what_installers_lack(std::vector<Acquired>& parts, Selection& whole, Reporter& reporter) {
  std::erase_if(parts, [&](const Acquired& part) {
    const auto& component = part.component;
    const auto is_content = [](const FileRecord& file) { return file.path != "LICENSE"; };
    if (!component.archive.is_installer() || std::ranges::any_of(part.entry.files, is_content)) {
      return false;
    }
    const auto problem = fmt::format("the installer for {} has no {}", component.platform, short_name(component.name));
    if (component.is_named) {
      throw Error(Fault::unsatisfiable, problem,
                  "leave it out, or take a later release; the rest need not be fetched again");
    }
    reporter.warn(problem + ", so that is left out");
    std::erase_if(whole.components, [&](const Component& own) { return own.same_place(component); });
    std::erase(whole.offered[component.platform], component.name);
    add_once(whole.left_out, component.name);
    return true;
  });
}

}  // namespace

Installer::Installer(std::optional<Home> home, std::string native_platform, Servers& servers, Reporter& reporter)
    : home_(std::move(home)), native_platform_(std::move(native_platform)), servers_(servers), reporter_(reporter) {}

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
  std::vector<Damage> missing;
  bool has_stale = false;
  if (toolkit) {
    const auto stale = take_out_stale(toolkit->selection);
    // What `wanted` says of a component goes before the receipt, which may have taken it from a lock.
    change.whole.add(toolkit->selection);
    change.components = change.whole.components;
    std::erase_if(change.components, [&](const Component& component) { return toolkit->selection.covers(component); });
    missing = find_missing(*toolkit);
    plan_to_replace(missing, *toolkit, change);
    drop_what_changes_form(*toolkit, change.components, change.kept);
    for (const auto& component : stale) {
      drop_files_of(component, toolkit->selection, change.kept);
    }
    has_stale = !stale.empty();
  }
  if (!missing.empty()) {
    reporter_.info(fmt::format("restoring {} missing file{} of {}", missing.size(), missing.size() == 1 ? "" : "s",
                               os::display(tree->root())));
  }
  change.standing = standing_after(toolkit, change.whole, destination, home_);
  if (!toolkit || has_stale || !change.components.empty() || !missing.empty() || change.standing != toolkit->standing ||
      change.whole.left_out != toolkit->selection.left_out) {
    toolkit = add(*tree, std::move(change), destination);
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
  Change change{.whole = current->selection, .standing = current->standing, .trust = Store::Trust::nothing};
  plan_to_replace(damage, *current, change);
  add(*tree, std::move(change), destination);
  return damage;
}

Toolkit Installer::reduce(const Toolkit& toolkit, bool is_standalone, bool force,
                          const std::function<Strings(const Selection&)>& choose) {
  const Destination destination{.prefix = is_standalone ? std::optional(toolkit.root) : std::nullopt};
  auto tree = is_standalone ? std::make_unique<TreeUpdate>(toolkit.root, reporter_) : open_managed(toolkit.name);
  const auto current = tree->current();
  if (!current) {
    throw Error(Fault::unsatisfiable, os::display(toolkit.root) + " has just been removed");
  }
  const auto names = choose(current->selection);
  const auto is_going = [&](const Component& component) { return contains(names, component.name); };
  const auto claimed = tree->claim(force);
  Change change{.whole = current->selection, .standing = current->standing, .kept = current->files()};
  for (const auto& component : change.whole.components) {
    if (is_going(component)) {
      drop_files_of(component, current->selection, change.kept);
    }
  }
  std::erase_if(change.whole.components, is_going);
  auto reduced = add(*tree, std::move(change), destination);
  tree.reset();
  finish(reduced, destination);
  return reduced;
}

void Installer::plan_to_replace(const std::vector<Damage>& damage, const Toolkit& toolkit, Change& change) {
  const bool has_lost_its_list = damage.size() == 1 && damage.front().file.path.starts_with(records_folder + "/");
  std::unordered_set<std::string> paths;
  Strings owners;
  for (const auto& [file, problem] : damage) {
    paths.insert(file.path);
    add_once(owners, file.owner);
  }
  change.kept = has_lost_its_list ? FileList{} : toolkit.files();
  std::erase_if(change.kept, [&](const FileRecord& file) { return paths.contains(file.path); });
  for (const auto& component : toolkit.selection.components) {
    const auto is_planned = [&](const Component& other) { return other.covers(component); };
    // Which libraries a program loads shows only from all of them together.
    const bool is_in_question = !damage.empty() && (has_lost_its_list || !component.loaded_from.empty());
    if ((is_in_question || contains(owners, owner_name(component, toolkit.selection))) &&
        std::ranges::none_of(change.components, is_planned)) {
      change.components.push_back(component);
    }
  }
}

std::vector<Acquired> Installer::fetch(TreeUpdate& tree, const Change& change, const Store& store,
                                       bool store_is_private) {
  std::vector<Store> others;
  if (home_) {
    for (const auto& other : store_is_private ? home_->with_sites() : home_->sites()) {
      if (auto lock = other.lock_for_reading()) {
        reading_locks_.push_back(std::move(*lock));
        others.emplace_back(other.store(), true);
      }
    }
  }
  try {
    return acquire(change.components, {store, others, servers_, reporter_, change.trust});
  } catch (const Error& error) {
    const auto is_download = [](const std::string& name) { return name.ends_with(".part"); };
    const bool may_resume = error.fault == Fault::network || error.fault == Fault::interrupted;
    tree.workspace().set_kept(store_is_private && may_resume &&
                              std::ranges::any_of(os::list_folder(store.work()), is_download));
    throw;
  }
}

Toolkit Installer::add(TreeUpdate& tree, Change change, const Destination& destination) {
  const bool store_is_private = destination.prefix && !destination.fills_store;
  const Store store =
      store_is_private ? Store(tree.workspace().path() / "store", false) : Store(locked_home().store(), true);
  auto parts = fetch(tree, change, store, store_is_private);
  leave_out_what_installers_lack(parts, change.whole, reporter_);

  const auto arrangement = arrange(change.whole, parts, change.kept);
  if (destination.prefix) {
    require_space(tree.root(), bytes_to_copy(arrangement, store_is_private));
  }
  tree.begin(change.kept, map_to(arrangement.additions, [](const Addition& addition) { return addition.record; }));
  std::vector<StoreEntry*> linked;
  for (auto& part : parts) {
    if (!destination.prefix && !part.is_borrowed) {
      linked.push_back(&part.entry);
    }
  }
  StoreEntry::while_relinking(
      linked, [&] { place(arrangement.additions, tree.folder(), sharing_for(destination), store_is_private); });

  Receipt receipt{.selection = change.whole, .repaired = tree.current() ? tree.current()->repaired : Strings{}};
  for (const auto& path : arrangement.repaired) {
    add_once(receipt.repaired, path);
  }
  tree.prepare(std::move(receipt), change.standing);
  if (destination.prefix && !store_is_private) {
    os::flush_filesystem(store.root());
  }
  StoreEntry::while_relinking(tree.is_in_place() ? linked : std::vector<StoreEntry*>{}, [&] { tree.commit(); });
  for (const auto& part : parts) {
    if (!store_is_private && !part.is_borrowed) {
      part.entry.seal();
    }
  }
  return tree.current().value();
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
