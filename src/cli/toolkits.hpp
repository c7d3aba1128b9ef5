#pragma once

#include "activate/activation.hpp"
#include "cli/planning.hpp"
#include "store/installed.hpp"

// From what was asked to a toolkit, and from a toolkit to its environment.
namespace cudaup {

enum class Purpose : std::uint8_t {
  install,  // one of ours, with exactly what was asked for
  run,      // also an adopted one, and one without static libraries
  look,     // also, where no components were named, one with any at all
};

// The installed toolkit that the request means: the one at --prefix, the lock's, or the best match.
// It neither writes nor uses the network.
std::optional<Match> find_toolkit(Session& session, const Asked& asked, Purpose purpose);
Match require_toolkit(Session& session, const Asked& asked, Purpose purpose);

// What installing would bring: the lock's plan, or one that adds to what is installed, or a fresh one.
Plan plan_install(Session& session, const Asked& asked, Destination& destination);
// Where a digest does not match and the manifest has changed meanwhile, it plans again.
Match install_plan(Session& session, const Asked& asked, Plan plan, const Destination& destination);
// Finds the toolkit or installs it.
Match ensure_toolkit(Session& session, const Asked& asked, Purpose purpose);

// Warns where no host compiler will do.
Activation activation_for(Session& session, const Asked& asked, const Match& match, bool sets_library_path);
CompilerChoice compiler_for(Session& session, const Asked& asked, const Match& match);

// The toolkits that something else installed in the usual places, the system's own first.
std::vector<Toolkit> foreign_toolkits();
// Where the copies of --register-visual-studio are noted.
Path visual_studio_record(const Path& root);

}  // namespace cudaup
