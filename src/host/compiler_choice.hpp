#pragma once

#include "host/compilers.hpp"

namespace cudaup {

struct CompilerChoice {
  std::optional<HostCompiler> compiler;  // empty where nvcc is left to take its own
  bool differs_from_cxx = false;         // C++ sources would get another, unless told
  std::string problem;                   // why no compiler will do
  std::string advice;                    // how to get one then
  bool is_missing = false;               // the one that was asked for by name is not here
};

// The host compiler for a toolkit: the one that was asked for, or else a supported one where the standard one is not.
CompilerChoice choose_compiler(CompilerFinder& finder, const Request& request, const Version& release,
                               const Platform& platform, bool is_cross);

// Whether it is what the request names or, where that leaves a choice, one that the release works with.
bool will_do(const Compiler& compiler, const Request& request, const Version& release, const Platform& platform);

}  // namespace cudaup
