#include "toolkit/pending.hpp"

#include "toolkit/arrangement.hpp"

namespace cudaup {

std::vector<Piece> pieces_to_add(const Selection& wanted, const Selection* tree) {
  auto pieces = pieces_of(wanted.components);
  std::erase_if(pieces, [&](const Piece& piece) {
    const auto* own = tree != nullptr ? tree->find(piece.component) : nullptr;
    return own != nullptr && own->has_part(piece.part);
  });
  return pieces;
}

std::vector<Piece> pieces_to_restore(const std::vector<Damage>& damage, const Selection& tree) {
  std::set<std::string> damaged;
  for (const auto& one : damage) {
    damaged.insert(one.file.components.begin(), one.file.components.end());
  }
  auto pieces = damage.empty() ? std::vector<Piece>{} : pieces_of(tree.components);
  std::erase_if(pieces, [&](const Piece& piece) {
    // Which libraries a program loads shows only from all of them together.
    return !has_lost_its_file_list(damage) && piece.part.contents.loaded_from.empty() &&
           !damaged.contains(name_in_file_list(piece.component, tree));
  });
  return pieces;
}

bool has_lost_its_file_list(const std::vector<Damage>& damage) {
  return !damage.empty() && damage.front().file.path.starts_with(records_folder + "/");
}

}  // namespace cudaup
