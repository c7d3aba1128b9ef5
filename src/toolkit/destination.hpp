#pragma once

#include "toolkit/home.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

// Where a toolkit goes: into the home or, with a prefix, into a standalone tree.
struct Destination {
  std::optional<Path> prefix;
  bool fills_store = false;  // with a prefix: also keep the components in the home's store

  // The rest is for the home.
  Standing::Voucher vouched_by = Standing::Voucher::manifests;
  std::string folder;        // gives the toolkit a tree of this folder's own
  bool is_writable = false;  // its files get NVIDIA's own modes, and so are shared with no other tree
  std::string joins;         // the name of a tree to add to, before any other
  std::string replaces;      // the name of the tree that an upgrade takes over from
};

// A tree for exactly this selection. With a folder, it is that folder's alone.
std::string keyed_tree_name(const Selection& selection, const std::string& folder = {});

// The trees in the home that could take `wanted`, in order. The last is made for it, and always can.
Strings tree_names_for(const Selection& wanted, const Destination& destination, const std::string& native_platform);
// A bundle brings a whole tree, so it takes only one that is empty or has it all already.
bool has_room(const Toolkit& tree, const Selection& wanted, const Destination& destination);
// Refuses a prefix that has no room.
void require_room(const std::optional<Toolkit>& at_prefix, const Selection& wanted, const Destination& destination);

// The tree that an install would take now. It refuses what an install would, and writes nothing.
Path root_for(const Selection& wanted, const Destination& destination, const std::optional<Home>& home,
              const std::string& native_platform);

// What a tree that was `before` records once it holds `whole`.
Standing standing_after(const std::optional<Toolkit>& before, const Selection& whole, const Destination& destination,
                        const std::optional<Home>& home);

}  // namespace cudaup
