#include "binary/library_search.hpp"

#include "os/filesystem.hpp"

namespace cudaup {

bool starts_at_origin(std::string_view entry) {
  return entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}");
}

std::vector<Path> run_path_folders(const Binary& binary, const Path& folder) {
  std::vector<Path> folders;
  for (std::string_view entry : binary.run_path) {
    const bool is_from_origin = take_prefix(entry, "$ORIGIN") || take_prefix(entry, "${ORIGIN}");
    if (is_from_origin || entry.starts_with('/')) {
      // The last part makes the result end in a separator, whether the entry did or not.
      const auto path = Path((is_from_origin ? folder.generic_string() : "") + std::string(entry) + "/.");
      folders.push_back(path.lexically_normal().parent_path());
    }
  }
  return folders;
}

std::optional<Path> library_in(const Path& folder, const std::string& name) {
  if (std::error_code absent; fs::is_regular_file(folder / name, absent)) {
    return folder / name;
  }
  const auto folded = lower(name);
  for (const auto& entry : folded.ends_with(".dll") ? os::readable_entries(folder) : std::vector<os::FolderEntry>{}) {
    if (lower(entry.name) == folded) {
      return folder / entry.name;
    }
  }
  return std::nullopt;
}

}  // namespace cudaup
