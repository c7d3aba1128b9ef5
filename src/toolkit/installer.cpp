#include "toolkit/installer.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"
#include "resolve/component_list.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/loaded_libraries.hpp"
#include "toolkit/pending.hpp"
#include "toolkit/placement.hpp"
#include "toolkit/reproducible.hpp"

namespace cudaup {
namespace {

std::uint64_t bytes_to_copy(const Arrangement& arrangement, bool store_is_private) {
  std::uint64_t total = 0;
  for (const auto& addition : arrangement.additions) {
    total += addition.piece != nullptr && (addition.piece->is_borrowed || !store_is_private) ? addition.record.size : 0;
  }
  return total;
}

Sharing sharing_for(const Destination& destination) {
  if (destination.prefix() != nullptr) {
    return Sharing::none;
  }
  if (std::holds_alternative<Workspace>(destination.owner)) {
    return Sharing::writable;
  }
  return os::ignores_read_only() ? Sharing::with_store_only : Sharing::read_only;
}

// A file stays while another component ships it too. The links and launchers that belong to no component go, as those
// that still apply are made again.
void drop_files_of(const Component& component, const Selection& toolkit, FileList& kept) {
  const auto name = name_in_file_list(component, toolkit);
  for (auto& file : kept) {
    std::erase(file.components, name);
  }
  std::erase_if(kept, [](const FileRecord& file) { return file.components.empty(); });
}

// A library that has come may need further ones, of any component.
std::vector<Acquired> acquire_with_members(const std::vector<Piece>& wanted, const Supply& supply) {
  auto pieces = acquire(wanted, supply);
  std::vector<Piece> members;
  for (const auto& piece : pieces) {
    append(members, supplier_of(piece.part.source).members_of(piece));
  }
  while (!members.empty()) {
    // Where a server gives no ranges, one member brings all the others.
    std::erase_if(members, [files = library_files(pieces)](const Piece& one) {
      return std::ranges::any_of(
          files, [&](const LibraryFile& file) { return file.name == name_of(member_of(one.part.source)->place); });
    });
    const LoadedLibraries loaded(pieces);
    const auto next = std::ranges::stable_partition(members, [&](const Piece& one) {
      return !loaded.keeps(one.component.name, member_of(one.part.source)->place);
    });
    if (next.empty()) {
      break;
    }
    append(pieces, acquire({next.begin(), next.end()}, supply));
    members.erase(next.begin(), next.end());
  }
  return pieces;
}

// Only unpacking shows whether an installer has a component, and whether a wheel can be fetched in parts.
void leave_out_what_did_not_come(std::vector<Acquired>& pieces, Selection& whole, Reporter& reporter) {
  std::erase_if(pieces, [&](const Acquired& piece) {
    const auto& component = piece.component;
    const bool is_too_costly = piece.entry.folder.empty();
    const auto problem = is_too_costly ? short_name(component.name) + " cannot be fetched in parts"
                                       : supplier_of(piece.part.source).why_absent(piece);
    if (problem.empty()) {
      return false;
    }
    if (component.demand >= Component::Demand::named) {
      throw Error(Fault::unsatisfiable, problem,
                  "leave it out, or take a later release; the rest need not be fetched again");
    }
    reporter.warn(problem + ", so that is left out");
    std::erase_if(whole.components, [&](const Component& own) { return own.same_place(component); });
    if (!is_too_costly) {
      std::erase(whole.offered[component.platform], component.name);
    }
    add_once(is_too_costly ? whole.too_costly : whole.left_out, component.name);
    return true;
  });
}

void require_named_static_libraries(const std::vector<Acquired>& pieces) {
  for (const auto& piece : pieces) {
    const auto& component = piece.component;
    const auto is_static = [&](const FileRecord& file) {
      return matches_any(name_of(file.path), filter_rules_for(component.archive).static_libraries);
    };
    if (component.demand == Component::Demand::named_static && component.is_library() &&
        piece.part.contents.static_libraries && std::ranges::none_of(piece.entry.files, is_static)) {
      throw Error(Fault::unsatisfiable,
                  fmt::format("{} {} for {} has no static library", short_name(component.name), component.version,
                              component.platform),
                  "link the shared library, and name it as " + short_name(component.name));
    }
  }
}

}  // namespace

TreeInstaller::TreeInstaller(std::optional<Home> home, std::string native_platform, Servers& servers,
                             Reporter& reporter)
    : home_(std::move(home)), native_platform_(std::move(native_platform)), servers_(servers), reporter_(reporter) {}

const Home& TreeInstaller::locked_home() {
  const auto& home = require_home(home_);
  if (!home_lock_) {
    home_lock_ = home.lock(os::File::Lock::shared, reporter_);
  }
  return home;
}

std::unique_ptr<TreeUpdate> TreeInstaller::open_managed(const std::string& name) {
  const auto& home = locked_home();
  return std::make_unique<TreeUpdate>(home.toolkits() / name, home.workspace(name), reporter_);
}

std::unique_ptr<TreeUpdate> TreeInstaller::open_tree(const Selection& wanted, const Destination& destination,
                                                     Arrival arrival) {
  const auto fits = [&](const TreeUpdate& tree) {
    return !tree.current() || has_room(*tree.current(), wanted, destination, arrival);
  };
  if (const auto* prefix = destination.prefix()) {
    source_date_epoch();  // A bad value is refused before anything is written.
    if (prefix->fills_store) {
      locked_home();
    }
    auto tree = std::make_unique<TreeUpdate>(prefix->root, reporter_);
    if (!fits(*tree)) {
      throw no_room_in(tree->current().value());
    }
    return tree;
  }
  for (const auto& name : tree_names_for(wanted, destination, native_platform_)) {
    if (auto tree = open_managed(name); fits(*tree)) {
      return tree;
    }
  }
  throw Error(Fault::other, "every name for this toolkit is taken",
              "remove some toolkits of CUDA " + wanted.release.text());
}

std::pair<std::unique_ptr<TreeUpdate>, Destination> TreeInstaller::reopen(const Toolkit& toolkit, bool is_standalone) {
  if (is_standalone) {
    return {std::make_unique<TreeUpdate>(toolkit.root, reporter_), Destination{Prefix{toolkit.root}}};
  }
  return {open_managed(toolkit.name), Destination{toolkit.owner}};
}

Toolkit TreeInstaller::install(const Selection& wanted, const Destination& destination, const Inspection& inspect) {
  auto tree = open_tree(wanted, destination, Arrival::components);
  auto toolkit = tree->current();
  Change change{.whole = toolkit ? toolkit->selection : wanted, .inspect = inspect};
  const auto missing = toolkit ? find_missing(*toolkit) : std::vector<Damage>{};
  if (toolkit) {
    plan_to_restore(missing, *toolkit, change);
    change.whole.add(wanted);
  }
  append(change.pieces, pieces_to_add(wanted, toolkit ? &toolkit->selection : nullptr));
  if (!missing.empty()) {
    reporter_.info(fmt::format("restoring {} missing file{} of {}", missing.size(), missing.size() == 1 ? "" : "s",
                               os::display(tree->root())));
  }
  change.preferred_older_trees = preferred_older_trees(toolkit, change.whole, destination, home_);
  if (!toolkit || !change.pieces.empty() || !missing.empty() ||
      change.preferred_older_trees != toolkit->preferred_older_trees ||
      !toolkit->selection.knows_what_is_left_out_of(wanted)) {
    toolkit = add(*tree, std::move(change), destination);
  }
  tree.reset();
  finish(*toolkit, destination);
  return *toolkit;
}

std::vector<Damage> TreeInstaller::repair(const Toolkit& toolkit, bool is_standalone) {
  const auto [tree, destination] = reopen(toolkit, is_standalone);
  const auto current = tree->current();
  auto damage = current ? find_damage(*current) : std::vector<Damage>{};
  if (current && !std::ranges::all_of(damage, &Damage::is_outside_tree)) {
    Change change{.whole = current->selection,
                  .preferred_older_trees = current->preferred_older_trees,
                  .trust = Store::Trust::nothing};
    plan_to_restore(damage, *current, change);
    add(*tree, std::move(change), destination);
  }
  if (const auto* outside = find_first(damage, std::mem_fn(&Damage::is_outside_tree))) {
    throw Error(Fault::integrity, outside->file.path + " has changed, and belongs to a Python environment",
                "install its package again there, as with `pip install --force-reinstall`");
  }
  return damage;
}

Toolkit TreeInstaller::reduce(const Toolkit& toolkit, bool is_standalone, bool force,
                              const std::function<Strings(const Selection&)>& choose) {
  auto [tree, destination] = reopen(toolkit, is_standalone);
  const auto current = tree->current();
  if (!current) {
    throw Error(Fault::unsatisfiable, os::display(toolkit.root) + " has just been removed");
  }
  const auto names = choose(current->selection);
  const auto is_going = [&](const Component& component) { return contains(names, component.name); };
  const auto claimed = tree->claim(force);
  Change change{
      .whole = current->selection, .preferred_older_trees = current->preferred_older_trees, .kept = current->files()};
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

void TreeInstaller::plan_to_restore(const std::vector<Damage>& damage, const Toolkit& toolkit, Change& change) {
  std::unordered_set<std::string_view> paths;
  for (const auto& one : damage) {
    paths.insert(one.file.path);
  }
  change.kept = has_lost_its_file_list(damage) ? FileList{} : toolkit.files();
  std::erase_if(change.kept, [&](const FileRecord& file) { return paths.contains(file.path); });

  change.pieces = pieces_to_restore(damage, toolkit.selection);
  const auto stores = home_ ? home_->stores() : std::vector<Store>{};
  for (auto& piece : change.pieces) {
    if (!is_stored(piece, stores)) {
      piece.part = part_still_offered(piece, servers_, reporter_);
      change.whole.add({.components = {piece.component.with_only(piece.part)}});
    }
  }
}

std::vector<Acquired> TreeInstaller::fetch(TreeUpdate& tree, const Change& change, const Store& store,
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
    return acquire_with_members(change.pieces, {store, others, servers_, reporter_, change.trust});
  } catch (const Error& error) {
    const auto is_download = [](const std::string& name) { return name.ends_with(".part"); };
    const bool may_resume = error.fault == Fault::network || error.fault == Fault::interrupted;
    tree.workspace().set_kept(store_is_private && may_resume &&
                              std::ranges::any_of(os::list_folder(store.work()), is_download));
    throw;
  }
}

Toolkit TreeInstaller::add(TreeUpdate& tree, Change change, const Destination& destination) {
  const auto* prefix = destination.prefix();
  const bool store_is_private = prefix != nullptr && !prefix->fills_store;
  const Store store =
      store_is_private ? Store(tree.workspace().path() / "store", false) : Store(locked_home().store(), true);
  auto pieces = fetch(tree, change, store, store_is_private);
  leave_out_what_did_not_come(pieces, change.whole, reporter_);
  require_named_static_libraries(pieces);
  if (change.inspect) {
    change.inspect(pieces);
  }

  const auto arrangement = arrange(change.whole, pieces, change.kept);
  if (prefix != nullptr) {
    require_space(tree.root(), bytes_to_copy(arrangement, store_is_private));
  }
  tree.begin(change.kept, map_to(arrangement.additions, [](const Addition& addition) { return addition.record; }));
  std::vector<StoreEntry*> linked;
  for (auto& piece : pieces) {
    if (prefix == nullptr && !piece.is_borrowed) {
      linked.push_back(&piece.entry);
    }
  }
  StoreEntry::while_relinking(
      linked, [&] { place(arrangement.additions, tree.folder(), sharing_for(destination), store_is_private); });

  Receipt receipt{.selection = change.whole, .repaired = tree.current() ? tree.current()->repaired : Strings{}};
  for (const auto& path : arrangement.repaired) {
    add_once(receipt.repaired, path);
  }
  tree.prepare(std::move(receipt), destination.owner, change.preferred_older_trees);
  if (prefix != nullptr && !store_is_private) {
    os::flush_filesystem(store.root());
  }
  StoreEntry::while_relinking(tree.is_in_place() ? linked : std::vector<StoreEntry*>{}, [&] { tree.commit(); });
  for (const auto& piece : pieces) {
    if (!store_is_private && !piece.is_borrowed) {
      piece.entry.seal();
    }
  }
  return tree.current().value();
}

void TreeInstaller::tidy(const Toolkit& standalone) const {
  if (TreeUpdate::has_leftovers(standalone)) {
    const TreeUpdate clears_them(standalone.root, reporter_);
  }
  finish(standalone, {Prefix{standalone.root}});
}

void TreeInstaller::finish(const Toolkit& toolkit, const Destination& destination) const {
  if (destination.prefix() == nullptr) {
    require_home(home_).note_change();
  } else if (const auto seconds = source_date_epoch()) {
    set_times(toolkit, *seconds);
  }
}

}  // namespace cudaup
