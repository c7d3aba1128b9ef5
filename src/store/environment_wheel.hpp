#pragma once

#include "store/store.hpp"

namespace cudaup {

// One of NVIDIA's wheels as pip or uv installed it. It is only ever read: a tree links to its files.
struct InstalledWheel {
  struct File {
    std::string path;    // in site-packages
    std::string place;   // as in a redist archive
    std::string digest;  // as RECORD spells it
    std::uint64_t size;
  };

  // Empty where it has no RECORD.
  static std::optional<InstalledWheel> read(const Path& site_packages, const std::string& dist_info);
  static std::vector<File> files_in_record(std::string_view record);

  // Whether its files are those of its RECORD, which another wheel or an edit may have replaced. It always compares
  // sizes. Of the digests, it leaves out those of large libraries, which would take longer than the install.
  enum class Check : std::uint8_t { sizes, digests };
  [[nodiscard]] bool is_intact(Check check) const;

  Path site_packages;
  Archive identity;  // changes with its place and its RECORD
  std::vector<File> files;
};

// Takes out, and gives, the components whose wheel has since been upgraded or deleted.
std::vector<Component> take_out_stale(Selection& selection);
// Its files are links into the environment.
StoreEntry entry_in_environment(const Component& component);

}  // namespace cudaup
