#include "activate/shells.hpp"
#include "cli/command.hpp"
#include "jobs/activating.hpp"
#include "jobs/install.hpp"

namespace cudaup {
namespace {

// It never downloads: a toolkit that is missing is named, and no other takes its place.
std::optional<Activation> wanted_here(Context& context) {
  try {
    const auto user = read_request(Words{}, Rank::user_default, context);
    if (user.words.empty() && !user.project) {
      return std::nullopt;
    }
    return activation_for(provide(user, {}, Purpose::activate, context), Scope::whole_shell, context);
  } catch (const Error& error) {
    context.reporter.warn("cudaup: " + error.summary() + (error.hint.empty() ? "" : "; " + error.hint));
    return std::nullopt;
  }
}

class HookCommand : public Command {
 public:
  void declare(Syntax& syntax) override { syntax.operand("SHELL", "the shell whose hook is calling", shell_); }

  int run(Session& session) const override {
    const auto activation = wanted_here(session.context);
    const auto before = os::environment();
    const auto after = activation ? switched(before, *activation) : deactivated(before);
    session.console.print(shell_script(shell_named(shell_), assignments(before, after, nullptr)));
    return 0;
  }

 private:
  std::string shell_;
};

}  // namespace

CommandEntry hook_command() {
  return CommandEntry::of<HookCommand>("hook", "", "bash");
}

}  // namespace cudaup
