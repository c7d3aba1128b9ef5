#include "app/upkeep.hpp"

#include "app/environment.hpp"
#include "app/install.hpp"
#include "host/visual_studio.hpp"
#include "os/filesystem.hpp"
#include "toolkit/adopted.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/removal.hpp"

namespace cudaup {
namespace {

Strings names_meant(const Home& home, const std::string& spec, bool all) {
  const auto names = toolkit_names(home, parse_spec(spec));
  if (names.empty()) {
    throw Error(Fault::unsatisfiable, "no toolkit is installed that matches " + quote(spec),
                "`cudaup list` shows them");
  }
  if (all) {
    return names;
  }
  if (const auto name = lower(trim(spec)); contains(names, name)) {
    return {name};
  }
  if (release_in_name(names.front()) != release_in_name(names.back())) {
    throw Error(Fault::input, quote(spec) + " matches several releases: " + join(names, ", "),
                "name one, or add --all");
  }
  return names;
}

void unregister(const Path& root) {
  unregister_from_visual_studio(visual_studio_record(root));
}

}  // namespace

Strings remove_toolkits(const Removal& removal, Context& context) {
  const auto& home = require_home(context.home);
  auto names = removal.specs.empty() ? toolkit_names(home) : Strings{};
  for (const auto& spec : removal.specs) {
    for (const auto& name : names_meant(home, spec, removal.all)) {
      add_once(names, name);
    }
  }
  for (const auto& name : names) {
    if (contains(adopted_names(home), name)) {
      forget_adopted(home, name);
      context.reporter.info("forgot " + name + "; its files stay");
    } else {
      remove_toolkit(home, name, removal.force, context.reporter, unregister);
      context.reporter.info("removed " + name + "; `cudaup gc` frees its space");
    }
  }
  return names;
}

void remove_prefix(const Path& prefix, bool force, Context& context) {
  if (!os::status(prefix / records_folder)) {
    throw Error(Fault::input, os::display(prefix) + " holds no toolkit that cudaup installed", "check the path");
  }
  remove_standalone(prefix, force, context.reporter, unregister);
  context.reporter.info("removed " + os::display(prefix));
}

Toolkit toolkit_at(const Path& prefix) {
  auto toolkit = Toolkit::open(prefix);
  if (!toolkit) {
    throw Error(Fault::unsatisfiable, "no toolkit in " + os::display(prefix),
                "install it: cudaup install --prefix " + shell_word(os::display(prefix)));
  }
  return std::move(*toolkit);
}

std::vector<Toolkit> own_toolkits(const std::optional<std::string>& spec, Context& context) {
  const auto& home = require_home(context.home);
  std::vector<Toolkit> toolkits;
  auto names = toolkit_names(home, spec ? parse_spec(*spec) : Spec());
  std::ranges::sort(names);
  for (const auto& name : names) {
    if (auto toolkit = Toolkit::open(home.toolkits() / name)) {
      toolkits.push_back(std::move(*toolkit));
    }
  }
  if (toolkits.empty() && spec) {
    throw Error(Fault::unsatisfiable, "cudaup installed no toolkit that matches " + quote(*spec),
                "`cudaup list` shows them");
  }
  return toolkits;
}

}  // namespace cudaup
