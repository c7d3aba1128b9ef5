#pragma once

#include "binary/binary.hpp"

namespace cudaup {

// The folders of a binary's run path, where the binary stands in `folder`. Relative ones depend on where it is
// started, and are left out.
std::vector<Path> run_path_folders(const Binary& binary, const Path& folder);

// The file that a loader would take for this name. A DLL may be spelt in any case.
std::optional<Path> library_in(const Path& folder, const std::string& name);

// Whether a run path's entry starts from the binary's own folder.
bool starts_at_origin(std::string_view entry);

}  // namespace cudaup
