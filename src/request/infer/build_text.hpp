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

  // A path in a system toolkit's usual folder.
  struct FixedPath {
    std::string folder;
    std::string rest;      // empty, or as in "/bin/nvcc"
    std::string variable;  // where the line only gives it to this one, as Make does
    bool is_default;       // that variable is set with ?=
    bool is_needed;
    std::size_t line;
  };

  std::vector<Use> uses;
  std::vector<Bound> bounds;
  std::vector<FixedPath> fixed_paths;
  std::size_t native_gpu_line = 0;
  int standard = 0;  // the newest C++ that it names
  std::size_t standard_line = 0;
};

// The includes of a C, C++ or CUDA file, and where it uses CUDA, its calls that later releases dropped.
FileFindings read_source_file(std::string_view text, bool is_cuda);

// One scanner for every build system, with the vocabulary of manifests/usage.json. It passes over comments.
FileFindings read_build_file(std::string_view text);

// The C and the linker flags in the comment above `import "C"`.
FileFindings read_go_file(std::string_view text);

}  // namespace cudaup
