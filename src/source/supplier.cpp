#include "source/supplier.hpp"

#include <fmt/format.h>

#include <set>

#include "base/safe_path.hpp"

namespace cudaup {

std::uint64_t Supplier::download_size(const Piece& piece) const {
  return file_of(piece.part.source).expected_size();
}

StoreKey Supplier::store_key(const Piece& piece) const {
  return {file_of(piece.part.source), piece.component.name, piece.part.contents.before_stubs()};
}

std::optional<Fetched> Supplier::fetch(const FetchJob& job) const {
  const auto contents = job.piece.component.files_for(job.piece.part.contents).before_stubs();
  return Fetched{job.unpack_whole(contents), contents};
}

const Supplier& supplier_of(const Source& source) {
  return std::visit([](const auto& kind) -> const Supplier& { return supplier_for(kind); }, source);
}

std::vector<Piece> pieces_of(const Component& component) {
  return map_to(component.parts, [&](const Part& part) { return Piece{component, part}; });
}

std::vector<Piece> pieces_of(const std::vector<Component>& components) {
  std::vector<Piece> pieces;
  for (const auto& component : components) {
    append(pieces, pieces_of(component));
  }
  return pieces;
}

std::uint64_t download_size(const std::vector<Piece>& pieces) {
  std::set<std::string> counted;
  std::uint64_t total = 0;
  for (const auto& piece : pieces) {
    const auto& source = piece.part.source;
    if (counted.insert(file_of(source).path + identity_of(source)).second) {
      total += supplier_of(source).planned_download(piece);
    }
  }
  return total;
}

Part part_still_offered(const Piece& piece, Servers& servers, Reporter& reporter) {
  const auto& [component, part] = piece;
  if (component.archive.is_wheel() || !supplier_of(part.source).is_withdrawn(part.source, servers)) {
    return part;
  }
  reporter.say(servers.named_index() != nullptr ? Reporter::Level::warning : Reporter::Level::info,
               fmt::format("no index lists {}, so {} comes from its redist archive, which is {}",
                           name_of(file_of(part.source).path), component.name, human_bytes(component.archive.size)));
  return {whole(component.archive), part.contents};
}

bool is_stored_intact(const Piece& piece, const std::vector<Store>& stores) {
  const auto key = supplier_of(piece.part.source).store_key(piece);
  return is_stored(piece, stores) &&
         std::ranges::any_of(stores, [&](const Store& store) { return store.find(key).has_value(); });
}

bool is_stored(const Piece& piece, const std::vector<Store>& stores) {
  const auto key = supplier_of(piece.part.source).store_key(piece);
  return !key.archive.path.empty() &&
         std::ranges::any_of(stores, [&](const Store& store) { return store.seems_to_have(key); });
}

}  // namespace cudaup
