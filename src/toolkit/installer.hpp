#pragma once

#include "source/acquire.hpp"
#include "toolkit/damage.hpp"
#include "toolkit/destination.hpp"
#include "toolkit/tree_update.hpp"

namespace cudaup {

// Turns plans into toolkits. It holds the home's lock from the first change until it is destroyed.
class TreeInstaller {
 public:
  // Sees what was fetched before the tree changes, and may refuse it.
  using Inspection = std::function<void(const std::vector<Acquired>&)>;

  TreeInstaller(std::optional<Home> home, std::string native_platform, Servers& servers, Reporter& reporter);

  // It only adds to a tree, and restores the files that the tree has lost.
  Toolkit install(const Selection& wanted, const Destination& destination, const Inspection& inspect = {});
  // Restores what is damaged, fetching only components whose stored copy is damaged too. Gives what was.
  std::vector<Damage> repair(const Toolkit& toolkit, bool is_standalone);

  // Takes the components that `choose` names out of the tree.
  Toolkit reduce(const Toolkit& toolkit, bool is_standalone, bool force,
                 const std::function<Strings(const Selection&)>& choose);

  // The locked tree in which `wanted` belongs.
  std::unique_ptr<TreeUpdate> open_tree(const Selection& wanted, const Destination& destination, Arrival arrival);
  [[nodiscard]] const std::optional<Home>& home() const { return home_; }

  // Call once the tree's update has ended.
  void finish(const Toolkit& toolkit, const Destination& destination) const;

  // Does what an install into a prefix left undone, if it was killed after its receipt was in place.
  void tidy(const Toolkit& standalone) const;

 private:
  struct Change {
    Selection whole;  // what the tree holds afterwards
    Strings preferred_older_trees;
    std::vector<Piece> pieces;  // those whose files are to be placed
    FileList kept;
    Store::Trust trust = Store::Trust::seal;
    Inspection inspect;
  };

  // Leaves out the damaged files, and adds the pieces that they came from.
  void plan_to_restore(const std::vector<Damage>& damage, const Toolkit& toolkit, Change& change);
  std::vector<Acquired> fetch(TreeUpdate& tree, const Change& change, const Store& store, bool store_is_private);

  const Home& locked_home();
  // An existing tree, and the destination that it is.
  std::pair<std::unique_ptr<TreeUpdate>, Destination> reopen(const Toolkit& toolkit, bool is_standalone);
  std::unique_ptr<TreeUpdate> open_managed(const std::string& name);
  Toolkit add(TreeUpdate& tree, Change change, const Destination& destination);

  std::optional<Home> home_;
  std::string native_platform_;
  Servers& servers_;
  Reporter& reporter_;
  std::optional<os::FileLock> home_lock_;
  std::vector<os::File> reading_locks_;
};

}  // namespace cudaup
