#pragma once

#include <optional>

#include "catalog/platforms.hpp"

// The few text files that cannot go into a toolkit as NVIDIA ships them. `path` is the file's place in the tree.
namespace cudaup {

bool is_pkg_config(std::string_view path);
bool may_need_repair(std::string_view path, const Version& release, const Platform& platform);

// Relative to the file's own place, and with its known mistakes put right.
std::string rewrite_pkg_config(std::string_view text, const Version& release);
// Gives math functions the exception specification that a newer glibc declares them with, wherever it does.
std::string repair_math_header(std::string_view text, const Version& release);

}  // namespace cudaup
