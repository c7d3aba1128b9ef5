#pragma once

#include "toolkit/home.hpp"
#include "toolkit/toolkit.hpp"

namespace cudaup {

// Where a toolkit goes: into a tree of its owner's in the home, or into a standalone one.
struct Destination {
  // Null for the home.
  [[nodiscard]] const Prefix* prefix() const { return std::get_if<Prefix>(&owner); }

  Owner owner;
  std::string joins;     // the name of a tree to add to, before any other
  Strings avoided;       // the owner's trees that the request rules out, as by forbidding the wheels that they hold
  std::string replaces;  // the name of the tree that an upgrade takes over from
};

// An install adds components to a tree. A bundle brings a whole tree, and so takes only one that has it all already.
enum class Arrival : std::uint8_t { components, whole_tree };

// The name that a tree for this owner gets, unless it is taken.
std::string usual_tree_name(const Selection& wanted, const Owner& owner, const std::string& native_platform);
// The names to try, in order.
Strings tree_names_for(const Selection& wanted, const Destination& destination, const std::string& native_platform);

bool has_room(const Toolkit& tree, const Selection& wanted, const Destination& destination, Arrival arrival);
Error no_room_in(const Toolkit& tree);

// The tree that an install would take now. It refuses what an install would, and writes nothing.
Path root_for(const Selection& wanted, const Destination& destination, const std::optional<Home>& home,
              const std::string& native_platform);

// What a tree that was `before` records under that name once it holds `whole`.
Strings preferred_older_trees(const std::optional<Toolkit>& before, const Selection& whole,
                              const Destination& destination, const std::optional<Home>& home);

}  // namespace cudaup
