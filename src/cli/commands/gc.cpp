#include <fmt/format.h>

#include "cli/command.hpp"
#include "jobs/upkeep.hpp"

namespace cudaup {
namespace {

class GcCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.flag("dry-run", "only print how much space would be freed", dry_run_);
  }

  int run(Session& session) const override {
    const auto garbage = collect_all_garbage(dry_run_, session.context);
    const auto text = fmt::format("{} {}: {} unused components and {} leftovers\n", dry_run_ ? "would free" : "freed",
                                  human_bytes(garbage.bytes), garbage.components.size(), garbage.leftovers);
    session.report({{"freed_bytes", garbage.bytes},
                    {"components", garbage.components},
                    {"leftovers", garbage.leftovers},
                    {"dry_run", dry_run_}},
                   text);
    return 0;
  }

 private:
  bool dry_run_ = false;
};

}  // namespace

CommandEntry gc_command() {
  return CommandEntry::of<GcCommand>("gc", "delete unused components and toolkits of deleted projects", "--dry-run");
}

}  // namespace cudaup
