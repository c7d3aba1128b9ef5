#include "activate/formats.hpp"
#include "activate/shells.hpp"
#include "ci/github.hpp"
#include "cli/command.hpp"
#include "jobs/activating.hpp"
#include "jobs/install.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

std::string usual_shell() {
  return os::is_windows() && !os::variable("MSYSTEM") ? "powershell" : "bash";
}

std::string format_named(const std::string& spelling) {
  auto name = lower(trim(spelling));
  if (auto shell = shell_named(name); !shell.empty()) {
    return shell;
  }
  if (!contains(format_names(), name)) {
    throw Error(Fault::input, "there is no format " + quote(name), "the formats are " + join(format_names(), ", "));
  }
  return name;
}

class EnvCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_)
        .words(words_)
        .option("format", "NAME", join(format_names(), ", "), format_)
        .prefix(settings_, "use the toolkit in this folder")
        .locked(settings_)
        .flag("deactivate", "print the commands that deactivate the toolkit", deactivate_);
  }

  int run(Session& session) const override {
    const auto format = format_named(format_.value_or(session.global.json ? "json" : usual_shell()));
    const auto environment = os::environment();
    if (deactivate_) {
      require_plain_deactivation(format);
      session.console.print(shell_script(format, assignments(environment, deactivated(environment), nullptr)));
      return 0;
    }
    auto& context = session.context;
    const auto user = read_request(words_, settings_, Purpose::activate, context);
    const auto activation =
        activation_for(provide(user, settings_, Purpose::activate, context), Scope::cuda_work, context);
    if (format != "github") {
      session.console.print(render(format, activation, environment));
      return 0;
    }
    const auto files = github::activation_files(activation, environment);
    if (!github::append("GITHUB_ENV", files.env) || !github::append("GITHUB_PATH", files.path)) {
      throw Error(Fault::input, "--format github appends to GITHUB_ENV and GITHUB_PATH, which are not set",
                  "run it in a workflow, or use --format dotenv");
    }
    return 0;
  }

 private:
  void require_plain_deactivation(const std::string& format) const {
    if (shell_named(format).empty()) {
      throw Error(Fault::input, "--deactivate is for shells", "give --format " + join(shell_names(), ", "));
    }
    if (!words_.empty() || settings_.prefix || settings_.locked) {
      throw Error(Fault::input, "--deactivate applies to the active toolkit, and takes no version or options",
                  "run `cudaup env --deactivate` alone");
    }
  }

  Words words_;
  Settings settings_;
  std::optional<std::string> format_;
  bool deactivate_ = false;
};

}  // namespace

CommandEntry env_command() {
  return CommandEntry::of<EnvCommand>("env", "print the environment of an installed toolkit",
                                      "12.9 --arch 90a --format fish");
}

}  // namespace cudaup
