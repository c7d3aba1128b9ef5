#include <fmt/format.h>

#include "choose/planning.hpp"
#include "cli/command.hpp"
#include "cli/plan_report.hpp"
#include "jobs/activating.hpp"
#include "jobs/bundling.hpp"
#include "jobs/defaults.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class InstallCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_)
        .words(words_)
        .prefix(settings_, "install a standalone, movable toolkit in this folder")
        .flag("store", "with --prefix, also keep the components in the store", settings_.fills_store)
        .locked(settings_)
        .upgrade(settings_)
        .option("from", "FILE|URL", "restore a bundle", bundle_)
        .option("sha256", "HEX", "the digest that the bundle must have", sha256_)
        .flag("dry-run", "print the plan and install nothing", dry_run_)
        .flag("register-visual-studio",
              "copy the MSBuild files into Visual Studio; =false, or `remove`, takes them out", register_)
        .needs("store", "prefix")
        .needs("sha256", "from")
        .excludes("from", {"dry-run", "store", "upgrade"});
  }

  int run(Session& session) const override {
    auto& context = session.context;
    context.compilers().ask_wrappers_again();
    if (dry_run_) {
      auto decision =
          decide(read_request(words_, settings_, Purpose::install, context), settings_, Purpose::install, context);
      rehearse(decision, settings_, context);
      warn_of(choice_of(decision).plan, session.console);
      session.report(decision_json(decision, context), decision_text(decision));
      return 0;
    }
    const auto provided = bundle_ ? restore(context) : install(context);
    if (provided.is_new && !settings_.prefix &&
        provided.toolkit.selection.find("visual_studio_integration") != nullptr) {
      session.console.info(
          fmt::format("for CMake's Visual Studio generator, add -T \"cuda={}\"", os::display(provided.toolkit.root)));
    }
    if (register_) {
      set_visual_studio_registration(provided.toolkit, *register_, session.console);
    }
    if (session.global.json) {
      session.console.print_json(toolkit_json(provided, context));
    }
    return 0;
  }

 private:
  Provided restore(Context& context) const {
    const BundleOrigin origin{bundle_.value(), sha256_ ? std::optional(Sha256::parse(*sha256_)) : std::nullopt};
    auto provided = install_from_bundle(origin, words_, settings_, context);
    finish_install(provided, settings_, context);
    return provided;
  }

  Provided install(Context& context) const {
    const auto user = read_request(words_, settings_, Purpose::install, context);
    auto provided = provide(user, settings_, Purpose::install, context);
    finish_install(provided, settings_, context);
    const auto& toolkit = provided.toolkit;
    if (!provided.is_new) {
      context.reporter.info(fmt::format("CUDA {} is already installed in {}", toolkit.selection.release.text(),
                                        os::display(toolkit.root)));
    }
    if (!settings_.prefix && adopt_as_default(user, toolkit, context)) {
      context.reporter.info("it is now the default; `cudaup shell-init --help` shows how to put it on PATH");
    }
    return provided;
  }

  Words words_;
  Settings settings_;
  std::optional<std::string> bundle_;
  std::optional<std::string> sha256_;
  bool dry_run_ = false;
  std::optional<bool> register_;
};

}  // namespace

CommandEntry install_command() {
  return CommandEntry::of<InstallCommand>("install", "install a toolkit; by default, one that suits this machine",
                                          "12.9 -c compiler,cublas");
}

}  // namespace cudaup
