#include "activate/shells.hpp"
#include "cli/session.hpp"

namespace cudaup {
namespace {

int run_shell_init(Session& session) {
  const auto& operands = session.arguments.operands;
  const auto name =
      operands.empty() ? Path(os::variable("SHELL").value_or("powershell")).filename().string() : operands.front();
  const auto shell = shell_named(name);
  if (shell.empty() || shell == "cmd") {
    throw Error(Fault::input, "there is no hook for the shell " + quote(name),
                "the shells are bash, zsh, fish and powershell");
  }
  const auto& home = require_home(session.home);
  session.console.print(shell_init(shell, os::own_program(), {home.default_file(), home.generation_file()}));
  return 0;
}

}  // namespace

Command shell_init_command() {
  return {"shell-init",
          "print the shell hook that follows projects, and completions",
          {"SHELL", "bash, zsh, fish or powershell; the default is $SHELL", 0, 1},
          {},
          run_shell_init,
          "bash\n\nAdd one line to the shell's start-up file:\n"
          "  ~/.bashrc                   eval \"$(cudaup shell-init bash)\"\n"
          "  ~/.zshrc                    eval \"$(cudaup shell-init zsh)\"\n"
          "  ~/.config/fish/config.fish  cudaup shell-init fish | source\n"
          "  $PROFILE                    cudaup shell-init powershell | Out-String | iex"};
}

}  // namespace cudaup
