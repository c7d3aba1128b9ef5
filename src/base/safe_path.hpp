#pragma once

#include <string>
#include <string_view>

// Paths from archives, manifests, locks and receipts. They are relative, with forward slashes, and mean the same on
// every system, so the rules of the strictest one apply everywhere. Refusals are Fault::integrity.
namespace cudaup {

// The path without "." and empty parts; empty for the root itself.
std::string safe_path(std::string_view path);
// One part of a path: letters, digits, and "_.+-".
std::string safe_name(std::string_view name);

// The path that a link at `link` names. Refuses one that leaves the root.
std::string link_destination(std::string_view link, std::string_view target);
// The reverse. ".." only leads the result, so it cannot climb out through another link.
std::string link_target(std::string_view link, std::string_view destination);

std::string_view parent_of(std::string_view path);
std::string_view name_of(std::string_view path);

}  // namespace cudaup
