#pragma once

#include <functional>

#include "base/text.hpp"
#include "os/file.hpp"

namespace cudaup {

constexpr std::size_t most_files_to_walk = 1'000'000;

enum class Skip : std::uint8_t { nothing, what_is_not_source };

// The regular files under `root`, or `root` itself, sorted. No link below it is followed, and an unreadable folder is
// passed over. What is not source is what git ignores, and build folders.
Strings files_under(const Path& root, Skip skip, const std::function<bool(std::string_view name)>& is_wanted);

// Whether it holds a build's output, an environment or a toolkit, by what is in it.
bool is_build_folder(const Path& folder);

// A file that `files_under` gave, as the user would name it who typed `typed_root`.
std::string as_typed(const std::string& file, const Path& root, const std::string& typed_root);

}  // namespace cudaup
