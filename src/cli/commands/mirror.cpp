#include <fmt/format.h>

#include "cli/planning.hpp"
#include "os/files.hpp"
#include "store/mirror_folder.hpp"

namespace cudaup {
namespace {

std::vector<Selection> selections_for(Session& session, bool has_spec) {
  const auto asked = gather(session, {.project = !has_spec, .default_toolkit = false});
  if (asked.names_a_toolkit() || (!asked.has_wishes() && !asked.lock)) {
    throw Error(Fault::input, "mirror needs a release, or a project", "for example: cudaup mirror DIR 12.9 13.0");
  }
  auto only_platforms = asked.flags;
  only_platforms.erase("platforms");
  if (asked.lock && asked.lock_is_current() && only_platforms.empty()) {
    auto selections = asked.lock->selections;
    const auto wanted = asked.flags.empty() ? Strings{} : platforms_asked(asked, {});
    std::erase_if(selections, [&](const Selection& one) { return !wanted.empty() && !contains(wanted, one.platform); });
    if (selections.size() >= wanted.size()) {
      return selections;
    }
  }
  if (session.arguments.flag("locked")) {
    throw Error(Fault::input, "--locked needs a cudaup.lock that is up to date and covers the request",
                "write one with `cudaup lock`");
  }
  return select_for_platforms(session, asked, platforms_asked(asked, {asked.request.platform}), false);
}

int run_mirror(Session& session) {
  auto specs = std::exchange(session.arguments.operands, {});
  const auto folder = user_path(specs.front());
  specs.erase(specs.begin());
  auto selections = specs.empty() ? selections_for(session, false) : std::vector<Selection>{};
  for (const auto& spec : specs) {
    session.arguments.operands = {spec};
    const auto more = selections_for(session, true);
    selections.insert(selections.end(), more.begin(), more.end());
  }
  const auto done = in_context("cannot update the mirror in " + os::display(folder),
                               [&] { return update_mirror(folder, selections, session.mirrors(), session.console); });
  session.report({{"folder", os::display(folder)},
                  {"copied", done.copied},
                  {"copied_bytes", done.copied_bytes},
                  {"present", done.present}},
                 fmt::format("copied {} archives ({}); {} were there already\n", done.copied,
                             human_bytes(done.copied_bytes), done.present));
  return 0;
}

}  // namespace

Command mirror_command() {
  return {"mirror",
          "copy releases into a folder that any static server can serve",
          {"DIR [SPEC]", "the folder, then releases; with none, the project's lock or request", 1, 1000},
          request_options({{"locked", "", "fail unless cudaup.lock is what is copied"}},
                          {"no-static", "runtime-only", "library-path"}),
          run_mirror,
          "/srv/cuda 12.9 13.0 -c all --platforms amd64,arm64"};
}

}  // namespace cudaup
