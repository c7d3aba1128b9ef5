#include "cli/command.hpp"
#include "jobs/upkeep.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class RemoveCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operands("SPEC", "a name from `cudaup list`, or a release", removal_.specs)
        .option("c,components", "LIST", "remove only these from it", components_)
        .flag("all", "every toolkit that matches; with no SPEC, every one, and every fetched compiler", removal_.all)
        .option("prefix", "DIR", "remove the toolkit in this folder", prefix_)
        .flag("force", "even while `cudaup run` is using it", removal_.force);
  }

  int run(Session& session) const override {
    const bool names_toolkits = !removal_.specs.empty() || removal_.all;
    if (names_toolkits == prefix_.has_value()) {
      throw Error(Fault::input, "name either toolkits or a --prefix to remove", "for example: cudaup remove 12.8.1");
    }
    if (!components_.empty()) {
      session.report({{"removed", remove_components(join_lists(components_), removal_, prefix_, session.context)}}, "");
      return 0;
    }
    if (prefix_) {
      remove_prefix(*prefix_, removal_.force, session.context);
    }
    session.report({{"removed", prefix_ ? Strings{os::display(*prefix_)} : remove_toolkits(removal_, session.context)}},
                   "");
    return 0;
  }

 private:
  Removal removal_;
  Strings components_;
  std::optional<Path> prefix_;
};

}  // namespace

CommandEntry remove_command() {
  return CommandEntry::of<RemoveCommand>("remove", "remove toolkits, components or fetched compilers", "12.8.1");
}

}  // namespace cudaup
