#pragma once

#include <mutex>

#include "base/json.hpp"
#include "os/process.hpp"
#include "resolve/request.hpp"

namespace cudaup {

struct HostCompiler : Compiler {
  Path path;
};

// The C++ compilers of this machine. One is started only if it has changed since the cache was saved.
class CompilerFinder {
 public:
  // `environment` is the user's own, without any toolkit's.
  CompilerFinder(os::Environment environment, std::optional<Path> cache_file);

  // Empty where the program is not a compiler that nvcc can use.
  std::optional<HostCompiler> probe(const Path& path);
  // The one that builds would use by themselves. `prefix` is a cross compiler's, such as "aarch64-linux-gnu-".
  std::optional<HostCompiler> standard(const std::string& prefix = {});
  // That one first, then the others from the newest down. A family that there are no facts on counts only if named.
  std::vector<HostCompiler> all(const std::string& prefix = {}, const std::string& other_family = {});
  // Whether the user's CUDAHOSTCXX is what `standard` goes by.
  [[nodiscard]] bool is_overridden() const;
  void save_cache();

 private:
  Json& cache();
  std::vector<HostCompiler> visual_studios();

  os::Environment environment_;
  std::optional<Path> cache_file_;
  std::mutex mutex_;  // for the cache: an install probes on one thread while another may plan again
  std::optional<Json> cache_;
  bool has_news_ = false;
};

struct CompilerChoice {
  std::optional<HostCompiler> compiler;  // empty where the standard one is left to do the job
  std::string problem;                   // why no compiler will do
  std::string advice;                    // which to install then
};

// The host compiler for a toolkit: the one that was asked for, or else a supported one where the standard one is not.
// One that was asked for and is not here is Fault::unsatisfiable.
CompilerChoice choose_compiler(CompilerFinder& finder, const Request& request, const Version& release,
                               const Platform& platform, bool is_cross);

}  // namespace cudaup
