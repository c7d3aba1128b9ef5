#pragma once

#include "request/infer/inference.hpp"

namespace cudaup {

struct ProgramFindings {
  Inference inference;  // needs nothing where they need no library of CUDA's
  std::size_t binaries = 0;
};

// A Linux or Windows program or library, or a folder of them, and the libraries of their own that they find by their
// run paths or beside them. A damaged file is Fault::input, unless others in its folder say what is needed.
ProgramFindings scan_programs(const Path& root, const std::string& typed);

// The stems, as globs and sorted, of what a runtime for these programs starts from: what they load, and the libraries
// that were named beside them. Empty, which keeps all, where a named component's libraries are not known.
Strings libraries_to_keep(const Inference& programs, const std::vector<ComponentRequest>& named);

}  // namespace cudaup
