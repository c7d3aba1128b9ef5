#pragma once

#include <functional>

#include "fetch/servers.hpp"
#include "source/addition.hpp"
#include "unpack/unpack.hpp"

namespace cudaup {

// What a supplier has to work with while it fetches one file.
struct FetchJob {
  const Piece& piece;
  Path staging;  // empty, and on the store's filesystem
  Path spool;    // for a download of the supplier's own
  bool read_only;
  // Downloads the piece's file, and unpacks these contents of it into `staging`.
  std::function<StagedComponents(const Contents&)> unpack_whole;
  Servers& servers;
  Progress& progress;
  Reporter& reporter;
  const Cancel& cancel;
};

// What a fetch left in its staging folder.
struct Fetched {
  StagedComponents files;
  Contents contents;
};

// What one kind of Source does. Each has a file in this folder. The defaults suit an archive that is fetched whole.
class Supplier {
 public:
  virtual ~Supplier() = default;

  // As nearly as is known beforehand.
  [[nodiscard]] virtual std::uint64_t download_size(const Piece& piece) const;
  // With all of its members.
  [[nodiscard]] virtual std::uint64_t planned_download(const Piece& piece) const { return download_size(piece); }
  [[nodiscard]] virtual StoreKey store_key(const Piece& piece) const;
  // Where the files are on this machine already, outside any store.
  [[nodiscard]] virtual std::optional<StoreEntry> find_outside_store(const Piece& /*piece*/) const { return {}; }
  // Empty where the piece is incidental, and would cost more than it is worth.
  [[nodiscard]] virtual std::optional<Fetched> fetch(const FetchJob& job) const;
  // Whether the file is no longer offered, so that the component's own archive must serve.
  [[nodiscard]] virtual bool is_withdrawn(const Source& /*source*/, Servers& /*servers*/) const { return false; }
  // Whether one fetch yields several components.
  [[nodiscard]] virtual bool yields_several() const { return false; }
  // The libraries that this piece only lists, each as a piece that can be fetched.
  [[nodiscard]] virtual std::vector<Piece> members_of(const Acquired& /*piece*/) const { return {}; }
  // Adds what a classic toolkit has and this source lacks. `files` are at their places in the tree.
  virtual void complete(std::vector<Addition>& /*files*/, const Acquired& /*piece*/, const Version& /*release*/) const {
  }
  // Why the piece turns out not to hold its component; empty where it does.
  [[nodiscard]] virtual std::string why_absent(const Acquired& /*piece*/) const { return {}; }
  // The absolute paths of the files outside the tree that are no longer what they were. It reads them all.
  [[nodiscard]] virtual Strings changed_outside_tree(const Source& /*source*/) const { return {}; }
  // What a plan calls it.
  [[nodiscard]] virtual std::string label(const Source& source) const = 0;
};

const Supplier& supplier_for(const Redist&);
const Supplier& supplier_for(const Installer&);
const Supplier& supplier_for(const Deb&);
const Supplier& supplier_for(const Wheel&);
const Supplier& supplier_for(const WheelMembers&);
const Supplier& supplier_for(const ZipParts&);
const Supplier& supplier_for(const Environment&);
const Supplier& supplier_of(const Source& source);

std::vector<Piece> pieces_of(const Component& component);
std::vector<Piece> pieces_of(const std::vector<Component>& components);
// A file that several pieces share counts once.
std::uint64_t download_size(const std::vector<Piece>& pieces);
bool is_stored(const Piece& piece, const std::vector<Store>& stores);
// It also looks at each stored file, which an edit through a toolkit's hard link may have changed.
bool is_stored_intact(const Piece& piece, const std::vector<Store>& stores);
// The piece's part or, where its file is withdrawn, the same from the component's own archive.
Part part_still_offered(const Piece& piece, Servers& servers, Reporter& reporter);

}  // namespace cudaup
