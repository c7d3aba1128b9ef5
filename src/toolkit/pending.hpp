#pragma once

#include "source/supplier.hpp"
#include "toolkit/damage.hpp"

namespace cudaup {

// What an install has left to lay into a tree. A plan is sized by these, and the installer fetches these.

// The parts of `wanted` that the tree lacks. `tree` is null for a new one.
std::vector<Piece> pieces_to_add(const Selection& wanted, const Selection* tree);
// The parts that the damaged files came from.
std::vector<Piece> pieces_to_restore(const std::vector<Damage>& damage, const Selection& tree);

bool has_lost_its_file_list(const std::vector<Damage>& damage);

}  // namespace cudaup
