#include <fmt/format.h>

#include "activate/switching.hpp"
#include "cli/plan_report.hpp"
#include "cli/toolkits.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

// For programs that no shell starts, such as Visual Studio.
void set_user_environment(const Activation* activation) {
  const auto before = os::user_environment();
  const auto after = activation != nullptr ? switched(before, *activation) : deactivated(before);
  for (const auto& [name, value] : assignments(before, after, activation)) {
    os::set_user_variable(name, value);
  }
  if (before != after) {
    os::announce_user_variables();
  }
}

int run_use(Session& session) {
  const auto& home = require_home(session.home);
  const bool in_registry = session.arguments.flag("user-environment");
  if (in_registry && !os::is_windows()) {
    throw Error(Fault::input, "--user-environment is for Windows", "see `cudaup shell-init --help`");
  }
  if (session.arguments.flag("none")) {
    home.set_default_words({});
    set_user_environment(nullptr);
    session.console.info("there is no default now");
    session.report({{"default", nullptr}}, "");
    return 0;
  }
  const auto asked = gather(session, {.project = false, .default_toolkit = false});
  if (!asked.has_wishes()) {
    throw Error(Fault::input, "use needs a version",
                "for example `cudaup use 12.9`; `cudaup list` shows the active one");
  }
  const auto match = ensure_toolkit(session, asked, Purpose::run);
  const auto activation = activation_for(session, asked, match, false);
  session.compilers().save_cache();
  auto words = asked.words;
  words.emplace("cuda", match.toolkit.selection.release.series());
  if (words.contains("host-compiler") && is_path(words["host-compiler"])) {
    words["host-compiler"] = user_path(words["host-compiler"]).string();
  }
  home.set_default_words(words);
  // Once there, it follows the default: a stale toolkit in the registry would outlive every switch.
  if (in_registry || !active_root(os::user_environment()).empty()) {
    set_user_environment(&activation);
  }
  session.console.info(
      fmt::format("the default is now CUDA {} in {}", match.toolkit.selection.release.text(), activation.root));
  if (active_root(os::environment()).empty() && !in_registry) {
    session.console.info("shells follow it through the hook; see `cudaup shell-init --help`");
  }
  session.report(match_json(session, match), "");
  return 0;
}

}  // namespace

Command use_command() {
  return {"use",
          "set the default toolkit, installing it if needed",
          spec_operand(),
          request_options({{"none", "", "have no default"},
                           {"user-environment", "", "on Windows, also set the user's variables in the registry"}}),
          run_use,
          "12.9"};
}

}  // namespace cudaup
