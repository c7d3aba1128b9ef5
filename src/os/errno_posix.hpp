#pragma once

#include <cerrno>
#include <filesystem>

#include "base/error.hpp"

namespace cudaup::os {

inline Error last_error(const char* verb, const std::filesystem::path& path) {
  const std::error_code reason(errno, std::generic_category());
  return {std::string("cannot ") + verb + " " + path.string(), reason};
}

}  // namespace cudaup::os
