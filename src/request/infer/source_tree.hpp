#pragma once

#include "request/infer/folder_walk.hpp"
#include "request/infer/inference.hpp"

namespace cudaup {

struct SourceFindings {
  Inference inference;  // needs nothing where they do not use CUDA
  bool has_more_than_headers = false;
};

// A folder, or one file.
SourceFindings scan_sources(const Path& root, const std::string& typed);

}  // namespace cudaup
