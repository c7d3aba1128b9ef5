#pragma once

#include "request/infer/inference.hpp"

namespace cudaup {

struct ProgramFindings {
  Inference inference;  // needs nothing where they need no library of CUDA's
  std::size_t elf_files = 0;
  std::size_t windows_programs = 0;
};

// A program or a library, or a folder of them, and the libraries of their own that they find by their run paths.
ProgramFindings scan_programs(const Path& root, const std::string& typed);

}  // namespace cudaup
