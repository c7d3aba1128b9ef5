#include "jobs/upkeep.hpp"

#include "choose/planning.hpp"
#include "host/fetched_compilers.hpp"
#include "host/visual_studio.hpp"
#include "jobs/activating.hpp"
#include "jobs/install.hpp"
#include "jobs/stable_links.hpp"
#include "os/filesystem.hpp"
#include "toolkit/adopted.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/removal.hpp"

namespace cudaup {
namespace {

Strings names_meant(const Home& home, const std::string& spec, bool all) {
  auto names = toolkit_names(home, parse_spec(spec));
  const auto has_it = [&](const Home& site) { return !toolkit_names(site, parse_spec(spec)).empty(); };
  if (names.empty() && std::ranges::any_of(home.sites(), has_it)) {
    throw Error(Fault::input, quote(spec) + " is in the site's home, which cudaup only reads",
                "ask whoever manages CUDAUP_SITE_HOME");
  }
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

Strings own_compilers(const Home& home, const std::optional<Compiler>& named) {
  Strings names;
  for (const auto& name : compiler_names(home)) {
    if (!named || named->means(Compiler::parse(name))) {
      names.push_back(name);
    }
  }
  if (named && names.empty()) {
    throw Error(Fault::unsatisfiable, "cudaup has fetched no " + named->title(),
                "`cudaup list` shows those that it has");
  }
  return names;
}

void add_members(const std::string& name, const Selection& selection, Strings& names) {
  const auto& facts = component_facts();
  if (const auto* group = facts.group(name)) {
    for (const auto& member : group->members) {
      add_members(member, selection, names);
    }
  } else if (selection.find(name) != nullptr) {
    add_once(names, name);
  } else if (const auto* renamed = selection.find(short_name(name))) {  // As cuda_cccl became cccl.
    add_once(names, renamed->name);
  }
}

// What the rest still needs shows by resolving it without them.
void require_not_needed(const Strings& names, const Selection& selection) {
  auto rest = selection;
  std::erase_if(rest.components, [&](const Component& component) { return contains(names, component.name); });
  if (rest.components.empty()) {
    throw Error(Fault::input, "that is all that the toolkit holds", "to remove the toolkit, leave -c out");
  }
  Strings needing;
  for (const auto& component : rest.components) {
    const auto request =
        request_for(component, selection, Request{.platform = selection.platform}.at(selection.release));
    if (plan_within(request, selection) && !plan_within(request, rest)) {
      add_once(needing, short_name(component.name));
    }
  }
  if (!needing.empty()) {
    throw Error(Fault::input, "it is needed by " + join(needing, ", "), "name those too, or keep it");
  }
}

Strings components_to_remove(const std::string& typed, const Selection& selection) {
  Strings names;
  for (const auto& requested : parse_components(typed)) {
    Strings members;
    add_members(requested.name, selection, members);
    const auto* own = selection.find(requested.name);
    const bool is_another_version =
        !requested.cuda.holds(selection.release) ||
        (own != nullptr && !requested.pin.holds(Version::try_parse(own->version).value_or(Version{})));
    if (members.empty() || is_another_version) {
      throw Error(Fault::unsatisfiable, "it has no " + requested.typed, "it has " + selection.component_names());
    }
    append(names, members);
  }
  require_not_needed(names, selection);
  return names;
}

void unregister(const Path& root) {
  unregister_from_visual_studio(visual_studio_record(root));
}

}  // namespace

Strings remove_toolkits(const Removal& removal, Context& context) {
  const auto& home = require_home(context.home);
  auto names = removal.specs.empty() ? toolkit_names(home) : Strings{};
  auto compilers = removal.specs.empty() ? own_compilers(home, std::nullopt) : Strings{};
  for (const auto& spec : removal.specs) {
    const auto compiler = spec.starts_with("gcc") || spec.starts_with("clang") || spec.starts_with("g++")
                              ? Compiler::try_parse(spec)
                              : std::nullopt;
    for (const auto& name : compiler ? own_compilers(home, compiler) : names_meant(home, spec, removal.all)) {
      add_once(compiler ? compilers : names, name);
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
  refresh_stable_links(context);
  for (const auto& name : compilers) {
    remove_compiler(home, name, removal.force, context.reporter);
    context.reporter.info("removed " + name);
    names.push_back(name);
  }
  return names;
}

Strings remove_components(const std::string& components, const Removal& removal, const std::optional<Path>& prefix,
                          Context& context) {
  const auto names = prefix || removal.specs.size() != 1
                         ? Strings{}
                         : names_meant(require_home(context.home), removal.specs.front(), false);
  if (!prefix && (names.size() != 1 || removal.all)) {
    throw Error(Fault::input, "components are removed from one toolkit at a time", "name it as `cudaup list` does");
  }
  const auto toolkit = toolkit_at(prefix ? *prefix : require_home(context.home).toolkits() / names.front());
  Strings removed;
  const auto choose = [&](const Selection& selection) { return removed = components_to_remove(components, selection); };
  in_context("cannot remove " + components + " from " + os::display(toolkit.root),
             [&] { context.installer().reduce(toolkit, prefix.has_value(), removal.force, choose); });
  if (contains(removed, "visual_studio_integration")) {
    unregister(toolkit.root);
  }
  if (!prefix) {
    refresh_stable_links(context);
  }
  context.reporter.info("removed " + join(map_to(removed, short_name), ", ") + " from " + os::display(toolkit.root));
  return removed;
}

Garbage collect_all_garbage(bool dry_run, Context& context) {
  const auto& home = require_home(context.home);
  return collect_garbage(home, dry_run, context.reporter, [&] { return compiler_leftovers(home); });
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

}  // namespace cudaup
