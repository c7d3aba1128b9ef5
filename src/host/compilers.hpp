#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "base/json.hpp"
#include "os/process.hpp"
#include "resolve/request.hpp"

namespace cudaup {

struct HostCompiler : Compiler {
  Path path;
  bool is_fetched = false;
};

// The C++ compilers of this machine. One is started only if it has changed since the cache was saved.
class CompilerFinder {
 public:
  // `environment` is the user's own, without any toolkit's.
  CompilerFinder(os::Environment environment, std::optional<Path> cache_file,
                 std::function<std::vector<HostCompiler>()> fetched = {});

  // Empty where the program is not a compiler that nvcc can use.
  std::optional<HostCompiler> probe(const Path& path);
  // The one that nvcc takes when it is told nothing. `prefix` is as below.
  std::optional<HostCompiler> nvccs_own(const std::string& prefix = {});
  // The one that the user's variables name, or else that one. `prefix` is a cross compiler's, such as
  // "aarch64-linux-gnu-".
  std::optional<HostCompiler> standard(const std::string& prefix = {});
  // That one first, then the others from the newest down, then those that cudaup fetched. A family that there are no
  // facts on counts only if named.
  std::vector<HostCompiler> all(const std::string& prefix = {}, const std::string& other_family = {});
  // The variable by which the user has chosen `standard`; empty for none.
  [[nodiscard]] std::string chosen_by() const;
  // Whether the user has set up a compiler, by a variable or with cl.exe on PATH.
  [[nodiscard]] bool has_users_choice() const;
  [[nodiscard]] bool has_variable(const std::string& name) const { return !value_of(environment_, name).empty(); }
  // Where it takes libstdc++ from. Empty where it does not say.
  std::string library_folder(const HostCompiler& compiler);
  // A wrapper can hand over to another compiler without changing itself, so installs and `doctor` start each anew.
  void ask_wrappers_again() { asks_wrappers_again_ = true; }
  void save_cache();

 private:
  Json& cache();
  std::vector<HostCompiler> visual_studios();
  std::vector<HostCompiler> on_path(const std::string& prefix, const std::string& other_family);
  std::optional<HostCompiler> named_by(const std::string& variable);

  os::Environment environment_;
  std::optional<Path> cache_file_;
  std::function<std::vector<HostCompiler>()> fetched_;
  std::mutex mutex_;  // for the cache: an install probes on one thread while another may plan again
  std::optional<Json> cache_;
  bool has_news_ = false;
  bool asks_wrappers_again_ = false;
  std::set<Path> asked_again_;
};

}  // namespace cudaup
