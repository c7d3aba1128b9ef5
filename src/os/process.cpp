#include "os/process.hpp"

namespace cudaup::os {

std::optional<Path> find_program(const std::string& name, const std::string& search_path) {
  for (const Path folder : split_exactly(search_path, list_separator())) {
    std::error_code unreadable;
    if (auto candidate = folder / program_file(name);
        folder.is_absolute() && fs::is_regular_file(candidate, unreadable)) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace cudaup::os
