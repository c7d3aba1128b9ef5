#pragma once

#include "resolve/selection.hpp"
#include "unpack/file_list.hpp"

namespace cudaup {

// A verified component, laid out as in its archive.
struct StoreEntry {
  Path folder;
  FileList files;  // may hold more than the filter that was asked for keeps
};

// Components by their archive's digest, name and filter.
//
// An entry is published by rename as soon as it is verified, before it is flushed to disk, and sealed after the flush.
// Files are trusted by size and time only in a sealed entry. So after a power loss, or an edit through a hard link,
// the checksums decide, and a damaged entry is fetched again.
class Store {
 public:
  enum class Trust : std::uint8_t { seal, nothing };

  Store(Path root, bool read_only_files) : root_(std::move(root)), read_only_files_(read_only_files) {}

  // The intact entry with this component's files, under its own filter or a weaker one.
  [[nodiscard]] std::optional<StoreEntry> find(const Component& component, Trust trust = Trust::seal) const;
  // Moves a staged component in, over a damaged one. The caller holds the archive's lock.
  StoreEntry publish(const Component& component, const Path& staged, FileList files) const;
  // Call after the filesystem has been flushed.
  static void seal(const StoreEntry& entry);

  static bool is_entry(std::string_view name);
  // Whether the entry with this name came from the archive.
  static bool is_from(std::string_view entry_name, const Archive& archive);

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] bool has_read_only_files() const { return read_only_files_; }
  // Unfinished work, which `gc` deletes.
  [[nodiscard]] Path work() const { return root_ / ".work"; }
  [[nodiscard]] Path work_for(const Archive& archive, const char* kind) const;

 private:
  [[nodiscard]] Path folder_of(const Component& component, Filter filter) const;

  Path root_;
  bool read_only_files_;
};

}  // namespace cudaup
