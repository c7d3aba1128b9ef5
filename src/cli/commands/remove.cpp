#include "cli/toolkits.hpp"
#include "host/visual_studio.hpp"
#include "os/files.hpp"
#include "store/adopted.hpp"
#include "store/collect.hpp"

namespace cudaup {
namespace {

// Folders count too, so that a removal that was interrupted can be finished.
Strings names_meant(const Home& home, const Strings& specs, bool all) {
  auto known = os::list_folder(home.toolkits());
  std::erase_if(known, [&](const std::string& name) { return !release_in_name(name); });
  const auto adopted = adopted_names(home);
  known.insert(known.end(), adopted.begin(), adopted.end());
  Strings names = specs.empty() ? known : Strings{};
  for (const auto& spec : specs) {
    auto meant = known;
    std::erase_if(meant, [&](const std::string& name) { return !is_meant(spec, name); });
    if (meant.empty()) {
      throw Error(Fault::unsatisfiable, "no toolkit is installed that matches " + quote(spec),
                  "`cudaup list` shows them");
    }
    if (!all &&
        any(meant, [&](const std::string& name) { return release_in_name(name) != release_in_name(meant.front()); })) {
      throw Error(Fault::input, quote(spec) + " matches several releases: " + join(meant, ", "),
                  "name one, or add --all");
    }
    std::for_each(meant.begin(), meant.end(), [&](const std::string& name) { add_once(names, name); });
  }
  return names;
}

int run_remove(Session& session) {
  const auto& specs = session.arguments.operands;
  const bool all = session.arguments.flag("all");
  const bool force = session.arguments.flag("force");
  const auto prefix = session.prefix();
  if (prefix ? !specs.empty() || all : specs.empty() && !all) {
    throw Error(Fault::input, "name either toolkits or a --prefix to remove", "for example: cudaup remove 12.8.1");
  }
  const auto unregister = [](const Path& root) { unregister_from_visual_studio(visual_studio_record(root)); };
  Strings removed;
  if (prefix) {
    if (!os::status(*prefix / records_folder)) {
      throw Error(Fault::input, os::display(*prefix) + " holds no toolkit that cudaup installed", "check the path");
    }
    remove_standalone(*prefix, force, session.console, unregister);
    removed.push_back(os::display(*prefix));
    session.console.info("removed " + removed.back());
  } else {
    const auto& home = require_home(session.home);
    for (const auto& name : removed = names_meant(home, specs, all)) {
      const bool is_adopted = contains(adopted_names(home), name);
      is_adopted ? forget_adopted(home, name) : remove_toolkit(home, name, force, session.console, unregister);
      session.console.info(is_adopted ? "forgot " + name + "; its files stay"
                                      : "removed " + name + "; `cudaup gc` frees its space");
    }
  }
  session.report({{"removed", removed}}, "");
  return 0;
}

}  // namespace

Command remove_command() {
  return {"remove",
          "remove toolkits",
          {"SPEC", "a release, or a name from `cudaup list`", 0, 1000},
          {{"all", "", "every release that matches; with no SPEC, every toolkit"},
           {"prefix", "DIR", "remove the standalone tree there"},
           {"force", "", "even while `cudaup run` is using it"}},
          run_remove,
          "12.8.1"};
}

}  // namespace cudaup
