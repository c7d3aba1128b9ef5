#include <fmt/format.h>

#include "activate/switching.hpp"
#include "cli/command.hpp"
#include "cli/plan_report.hpp"
#include "jobs/defaults.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

class UseCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_)
        .words(words_)
        .flag("none", "unset the default toolkit", none_)
        .flag("user-environment", "on Windows, also set the user's variables in the registry", in_registry_);
  }

  int run(Session& session) const override {
    auto& context = session.context;
    context.suggested_command = "cudaup use ";
    if (in_registry_ && !os::is_windows()) {
      throw Error(Fault::input, "--user-environment is for Windows", "see `cudaup shell-init --help`");
    }
    if (none_ && !words_.empty()) {
      throw Error(Fault::input, "--none takes no request", "run `cudaup use --none` alone, or drop --none");
    }
    if (none_) {
      clear_default(context);
      session.console.info("there is no default now");
      session.report({{"default", nullptr}}, "");
      return 0;
    }
    const auto provided = set_default(words_, in_registry_ ? Registry::always : Registry::if_already_there, context);
    session.console.info(fmt::format("the default is now CUDA {} in {}", provided.toolkit.selection.release.text(),
                                     os::display(provided.toolkit.root)));
    if (active_root(os::environment()).empty() && !in_registry_) {
      session.console.info("shells follow it through the hook; see `cudaup shell-init --help`");
    }
    session.report(toolkit_json(provided, context), "");
    return 0;
  }

 private:
  Words words_;
  bool none_ = false;
  bool in_registry_ = false;
};

}  // namespace

CommandEntry use_command() {
  return CommandEntry::of<UseCommand>("use", "set the default toolkit, installing it if needed", "12.9");
}

}  // namespace cudaup
