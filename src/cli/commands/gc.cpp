#include <fmt/format.h>

#include "cli/session.hpp"
#include "store/collect.hpp"

namespace cudaup {
namespace {

int run_gc(Session& session) {
  const bool dry_run = session.arguments.flag("dry-run");
  const auto garbage = collect_garbage(require_home(session.home), dry_run, session.console);
  const auto text = fmt::format("{} {}: {} unused components and {} leftovers\n", dry_run ? "would free" : "freed",
                                human_bytes(garbage.bytes), garbage.components.size(), garbage.leftovers);
  session.report({{"freed_bytes", garbage.bytes},
                  {"components", garbage.components},
                  {"leftovers", garbage.leftovers},
                  {"dry_run", dry_run}},
                 text);
  return 0;
}

}  // namespace

Command gc_command() {
  return {"gc",   "free the space of components that no toolkit uses",
          {},     {{"dry-run", "", "only say how much"}},
          run_gc, "--dry-run"};
}

}  // namespace cudaup
