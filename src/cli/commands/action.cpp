#include "ci/action_steps.hpp"
#include "cli/command.hpp"

namespace cudaup {
namespace {

class ActionCommand : public Command {
 public:
  void declare(Syntax& syntax) override { syntax.operand("STEP", "plan, install, pack, discard or matrix", step_); }

  int run(Session& session) const override {
    run_action_step(step_, session.console, [&](const std::string& command) { session.console.print(command); });
    return 0;
  }

 private:
  std::string step_;
};

}  // namespace

CommandEntry action_command() {
  return CommandEntry::of<ActionCommand>("action", "", "plan");
}

}  // namespace cudaup
