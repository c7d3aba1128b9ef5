#pragma once

#include "store/acquire.hpp"
#include "store/home.hpp"
#include "store/tree_update.hpp"

namespace cudaup {

// Where a toolkit goes: into the home or, with a prefix, into a standalone tree.
struct Destination {
  std::optional<Path> prefix;
  bool fills_store = false;  // with a prefix: also keep the components in the home's store
  bool own_tree = false;     // in the home: a tree for exactly this plan, as a lock gets
};

struct Damage {
  FileRecord file;
  std::string problem;
};

// What differs from the receipt. Reads every file.
std::vector<Damage> find_damage(const Toolkit& toolkit);

// Turns plans into toolkits. It holds the home's lock from the first change until it is destroyed.
class Installer {
 public:
  Installer(std::optional<Home> home, std::string native_platform, const Mirrors& mirrors, Reporter& reporter);

  Toolkit install(const Selection& wanted, const Destination& destination);
  // Restores what is damaged, fetching only components whose stored copy is damaged too. Gives what was.
  std::vector<Damage> repair(const Toolkit& toolkit, bool is_standalone);

  // The locked tree in which `wanted` belongs. With `must_be_new`, one that is empty or already has it all.
  std::unique_ptr<TreeUpdate> open_tree(const Selection& wanted, const Destination& destination,
                                        bool must_be_new = false);
  // Call once the tree's update has ended.
  void finish(const Toolkit& toolkit, const Destination& destination) const;

  // Does what an install into a prefix left undone, if it was killed after its receipt was in place.
  void tidy(const Toolkit& standalone) const;

 private:
  const Home& locked_home();
  std::unique_ptr<TreeUpdate> open_managed(const std::string& name);
  Toolkit add(TreeUpdate& tree, const Selection& whole, const std::vector<Component>& components, const FileList& kept,
              const Destination& destination, Store::Trust trust);

  std::optional<Home> home_;
  std::string native_platform_;
  const Mirrors& mirrors_;
  Reporter& reporter_;
  std::optional<os::File> home_lock_;
};

const Home& require_home(const std::optional<Home>& home);

}  // namespace cudaup
