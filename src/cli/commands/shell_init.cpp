#include "activate/shells.hpp"
#include "cli/command.hpp"

namespace cudaup {
namespace {

class ShellInitCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("SHELL", "bash, zsh, fish or powershell; the default is $SHELL", shell_);
  }

  int run(Session& session) const override {
    const auto name = shell_.value_or(Path(os::variable("SHELL").value_or("powershell")).stem().string());
    const auto shell = shell_named(name);
    if (shell.empty() || shell == "cmd") {
      throw Error(Fault::input, "there is no hook for the shell " + quote(name),
                  "the shells are bash, zsh, fish and powershell");
    }
    const auto& home = require_home(session.context.home);
    auto watched = map_to(home.with_sites(), [](const Home& one) { return one.generation_file(); });
    watched.insert(watched.begin(), home.default_file());
    session.console.print(shell_init(shell, os::own_program(), watched));
    return 0;
  }

 private:
  std::optional<std::string> shell_;
};

}  // namespace

CommandEntry shell_init_command() {
  return CommandEntry::of<ShellInitCommand>(
      "shell-init", "print the shell hook, which switches toolkits as you cd",
      "bash\n\nAdd one line to the shell's start-up file:\n"
      "  ~/.bashrc                   eval \"$(cudaup shell-init bash)\"\n"
      "  ~/.zshrc                    eval \"$(cudaup shell-init zsh)\"\n"
      "  ~/.config/fish/config.fish  cudaup shell-init fish | source\n"
      "  $PROFILE                    cudaup shell-init powershell | Out-String | iex");
}

}  // namespace cudaup
