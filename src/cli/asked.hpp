#pragma once

#include "cli/session.hpp"
#include "project/lock.hpp"
#include "project/project.hpp"

namespace cudaup {

// A request, gathered word by word from flags, CUDAUP_CUDA, the project and the default.
struct Asked {
  // Whether any word narrows the choice of release.
  [[nodiscard]] bool has_wishes() const;
  // Whether SPEC is `local` or a toolkit's name, so that there is nothing to resolve.
  [[nodiscard]] bool names_a_toolkit() const { return is_local || !toolkit_name.empty(); }
  // Whether the project's files still say what they did when the lock was written.
  [[nodiscard]] bool lock_is_current() const { return lock && project && lock->project == project->words; }

  Words words;
  Words flags;      // those of them from the command line
  std::string why;  // where `cuda` came from
  std::optional<Project> project;
  std::optional<Lock> lock;
  bool is_local = false;
  std::string toolkit_name;  // where SPEC is the name of one toolkit, such as 12.8.1-adopted
  Request request;           // with the words about this machine filled in
};

struct Sources {
  bool project = true;  // also CUDAUP_CUDA
  bool default_toolkit = true;
};

Words words_from_flags(const Arguments& arguments);
// Whether they say which files a toolkit holds.
bool names_content(const Words& words);
Asked gather(Session& session, Sources sources = {});
// For a command that uses a toolkit. The one at --prefix is what it is, whatever the project or the default says.
Asked gather_for_use(Session& session);
// From these words alone.
Asked asked_with(Session& session, const Words& words);

// For a request with no wishes at all: what this machine's driver, GPUs and compilers support.
Request request_for_this_machine(Session& session, const Asked& asked);

}  // namespace cudaup
