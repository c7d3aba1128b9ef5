#include "activate/shells.hpp"
#include "cli/toolkits.hpp"

namespace cudaup {
namespace {

// It never downloads: a toolkit that is missing is named, and no other takes its place.
std::optional<Activation> wanted_here(Session& session) {
  try {
    const auto asked = gather(session);
    if (asked.words.empty() && !asked.project) {
      return std::nullopt;
    }
    return activation_for(session, asked, require_toolkit(session, asked, Purpose::look), false);
  } catch (const Error& error) {
    session.console.warn("cudaup: " + error.summary() + (error.hint.empty() ? "" : "; " + error.hint));
    return std::nullopt;
  }
}

int run_hook(Session& session) {
  const auto shell = shell_named(std::exchange(session.arguments.operands, {}).front());
  const auto activation = wanted_here(session);
  const auto before = os::environment();
  session.console.print(shell_script(
      shell, assignments(before, activation ? switched(before, *activation) : deactivated(before), nullptr)));
  return 0;
}

}  // namespace

Command hook_command() {
  return {"hook", "", {"SHELL", "the shell whose hook is calling", 1, 1}, {}, run_hook, "bash"};
}

}  // namespace cudaup
