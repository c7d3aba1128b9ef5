#pragma once

#include "os/file.hpp"
#include "resolve/selection.hpp"
#include "toolkit/owner.hpp"
#include "unpack/file_list.hpp"

namespace cudaup {

// cudaup's own folder in a tree.
inline const std::string records_folder = ".cudaup";

// A toolkit exists from the moment that this is renamed into its tree.
struct Receipt {
  static Receipt from_json(const Json& json);
  [[nodiscard]] Json to_json() const;
  // The text of version.json, by which CMake knows a toolkit without nvcc.
  [[nodiscard]] std::string version_file() const;

  Selection selection;
  std::uint64_t size = 0;
  Strings repaired;       // headers that differ from NVIDIA's, so that they compile with a newer glibc
  std::string file_list;  // the name, beside the receipt, of the list of files
};

struct Toolkit : Receipt {
  // Empty where the tree has no receipt.
  static std::optional<Toolkit> open(const Path& root);
  static Path receipt_file(const Path& root) { return root / records_folder / "receipt.json"; }
  // Locked, shared, by each `cudaup run`.
  static Path use_file(const Path& root) { return root / records_folder / "in-use"; }

  [[nodiscard]] FileList files() const;
  [[nodiscard]] std::string receipt_text() const;
  [[nodiscard]] const Platform& platform() const { return platform_named(selection.platform); }

  std::string name;
  Path root;
  bool is_adopted = false;  // someone else's, and never changed
  Owner owner;
  // Older trees that held more when this one came, and so go on serving requests that name no components.
  Strings preferred_older_trees;
  bool in_site_home = false;  // in a site's home, and never changed
};

}  // namespace cudaup
