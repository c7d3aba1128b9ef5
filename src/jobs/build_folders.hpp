#pragma once

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/file.hpp"

namespace cudaup {

// CMake and Meson keep the toolkit that a build folder was configured with, whatever is active later.

// The root of the toolkit with which the command's build folder was configured, if it has one.
std::optional<Path> configured_toolkit(const Strings& command);

// Empty where the folder is no build folder, or uses the toolkit at `root`.
std::optional<Error> other_toolkit_of_build_folder(const Path& folder, const Path& root);

// Refuses a build tool's command that would go on with another toolkit than that at `root`.
void require_build_folder_fits(const Strings& command, const Path& root);

}  // namespace cudaup
