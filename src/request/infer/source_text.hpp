#pragma once

#include "catalog/usage.hpp"

namespace cudaup {

// Something of CUDA that a file uses.
struct Use {
  UsageFacts::Linked used;
  std::size_t line;
  std::string what;        // such as "includes cufft.h"
  std::string own_header;  // where it was in quotes, and so may be the project's own
  bool is_link = false;
};

// The #include lines that are outside comments and strings.
std::vector<Use> uses_in_source(std::string_view text);
// CMake's CUDA:: targets and its CUDA language, and -l flags, outside comments.
std::vector<Use> uses_in_build_file(std::string_view text);

}  // namespace cudaup
