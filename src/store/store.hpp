#pragma once

#include <functional>

#include "catalog/layout.hpp"
#include "catalog/manifest.hpp"
#include "unpack/file_list.hpp"

namespace cudaup {

// When a file was last touched in any way, as seen while its bytes were known to be right. Zero where they are not.
struct Stamp {
  std::int64_t changed = 0;
  std::int64_t modified = 0;

  bool operator==(const Stamp&) const = default;
};

// A verified component, laid out as in its archive.
struct StoreEntry {
  // Reads each file that has been touched since it was last verified. False where one is damaged.
  bool verify();
  // Making or deleting a hard link touches a file too. This lets `work` do so without costing the next run a reading.
  static void while_relinking(const std::vector<StoreEntry*>& entries, const std::function<void()>& work);
  // Keeps the stamps for later runs. Call it after the filesystem has been flushed.
  void seal() const;

  Path folder;
  FileList files;  // may hold more than was asked for
  std::vector<Stamp> stamps;
};

// By the archive's own format, and not by the platform that a lock claims for it. What the store holds under a digest
// is then the same whoever fetched it.
const Layout& filter_rules_for(const Archive& archive);

// What an entry is stored under, and found by.
struct StoreKey {
  Archive archive;
  std::string component;
  Contents contents;    // with stubs or `loaded_from` only for an entry that came by ranges
  Sha256 taken_digest;  // that an entry which came by ranges must have, where a lock pins it
  std::string member;   // tells apart the entries that each hold a part of one wheel
};

// In an entry that came by ranges, the file with the digest of what was taken.
inline const std::string taken_digest_file = "taken.sha256";

// Components by their archive's digest, name and contents. What came by ranges was not checked against that digest, so
// it also goes by where it was taken from.
//
// An entry is published by rename as soon as it is verified, before it is flushed to disk, and sealed after the flush.
// A file is trusted unread only while it has the stamp that the seal records. So after a power loss, or any edit
// through a hard link, the checksums decide, and a damaged entry is fetched again.
class Store {
 public:
  enum class Trust : std::uint8_t { seal, nothing };

  Store(Path root, bool read_only_files) : root_(std::move(root)), read_only_files_(read_only_files) {}

  // The intact entry with at least these contents.
  [[nodiscard]] std::optional<StoreEntry> find(const StoreKey& key, Trust trust = Trust::seal) const;
  // Every such entry, as it was sealed and unchecked.
  [[nodiscard]] std::vector<StoreEntry> entries_for(const StoreKey& key) const;
  // Whether there is one, without reading it.
  [[nodiscard]] bool seems_to_have(const StoreKey& key) const;
  // Moves a staged component in, over a damaged one. The caller holds the archive's lock.
  StoreEntry publish(const StoreKey& key, const Path& staged, FileList files) const;

  static bool is_entry(std::string_view name);
  // Whether the entry with this name came from the archive.
  static bool is_from(std::string_view entry_name, const Archive& archive);
  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] bool has_read_only_files() const { return read_only_files_; }
  // Unfinished work, which `gc` deletes.
  [[nodiscard]] Path work() const { return root_ / ".work"; }
  [[nodiscard]] Path work_for(const StoreKey& key, const char* kind) const;

 private:
  [[nodiscard]] Path folder_of(const StoreKey& key, const Contents& contents) const;
  [[nodiscard]] std::vector<Path> folders_for(const StoreKey& key) const;

  Path root_;
  bool read_only_files_;
};

}  // namespace cudaup
