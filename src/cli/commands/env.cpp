#include "activate/formats.hpp"
#include "activate/github.hpp"
#include "activate/shells.hpp"
#include "cli/toolkits.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

std::string chosen_format(const Session& session) {
  const auto* usual = session.wants_json() ? "json" : os::is_windows() ? "powershell" : "bash";
  auto name = lower(trim(session.arguments.value("format").value_or(usual)));
  if (auto shell = shell_named(name); !shell.empty()) {
    return shell;
  }
  if (!contains(format_names(), name)) {
    throw Error(Fault::input, "there is no format " + quote(name), "the formats are " + join(format_names(), ", "));
  }
  return name;
}

int run_env(Session& session) {
  const auto format = chosen_format(session);
  const auto environment = os::environment();
  if (session.arguments.flag("deactivate")) {
    if (shell_named(format).empty()) {
      throw Error(Fault::input, "--deactivate is for shells", "give --format " + join(shell_names(), ", "));
    }
    session.console.print(shell_script(format, assignments(environment, deactivated(environment), nullptr)));
    return 0;
  }
  const auto asked = gather_for_use(session);
  const auto activation = activation_for(session, asked, require_toolkit(session, asked, Purpose::look), true);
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

}  // namespace

Command env_command() {
  return {"env",
          "print the environment of an installed toolkit",
          spec_operand(),
          request_options({{"format", "NAME", join(format_names(), ", ")},
                           {"prefix", "DIR", "for the standalone tree there"},
                           {"locked", "", "fail unless cudaup.lock fits"},
                           {"deactivate", "", "print what takes the active toolkit away again"}}),
          run_env,
          "12.9 --arch 90a --format fish"};
}

}  // namespace cudaup
