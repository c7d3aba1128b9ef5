#pragma once

#include "request/infer/source_text.hpp"
#include "resolve/request.hpp"

namespace cudaup {

// What one file says of CUDA.
struct FileFindings {
  struct Bound {
    ReleaseBound bound;  // its reason still lacks the file's name
    std::size_t line;
  };

  std::vector<Use> uses;
  std::vector<Bound> bounds;
};

// One scanner for every build system, with the vocabulary of manifests/usage.json. It passes over comments.
FileFindings read_build_file(std::string_view text);

// The C and the linker flags in the comment above `import "C"`.
FileFindings read_go_file(std::string_view text);

}  // namespace cudaup
