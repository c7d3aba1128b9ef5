#pragma once

#include <optional>
#include <string>

#include "base/reporter.hpp"
#include "os/file.hpp"

namespace cudaup {

// Documents that were fetched before. A cache that cannot be read or written only costs a request.

std::optional<std::string> read_cached(const std::optional<Path>& file);
void write_cached(const std::optional<Path>& file, std::string_view text, Reporter& reporter);
// For a day. That a listing was empty is soon asked again: it may have been a login page or a mirror being filled.
bool is_fresh(const Path& file, bool is_empty);

}  // namespace cudaup
