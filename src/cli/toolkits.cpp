#include "cli/toolkits.hpp"

#include <fmt/format.h>

#include "activate/switching.hpp"
#include "base/parallel.hpp"
#include "catalog/releases.hpp"
#include "host/driver.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "store/adopted.hpp"

namespace cudaup {
namespace {

// From the strictest reading of the request to the loosest that the purpose allows.
std::vector<Request> readings(const Asked& asked, Purpose purpose) {
  std::vector<Request> all{asked.request};
  if (purpose != Purpose::install && !asked.words.contains("no-static") && asked.request.filter == Filter::none) {
    all.push_back(all.back());
    all.back().filter = Filter::no_static;
  }
  if (purpose == Purpose::look) {
    all.push_back(all.back());
    all.back().filter = Filter::runtime_only;
    if (!asked.words.contains("components") && !asked.request.compat) {
      all.back().components.clear();
    }
  }
  return all;
}

std::optional<Match> match_loosely(const Asked& asked, Purpose purpose, const Toolkit& toolkit) {
  for (auto& request : readings(asked, purpose)) {
    if (purpose != Purpose::install && !asked.words.contains("platform")) {
      request.platform = toolkit.selection.platform;
    }
    if (auto found = match(request, toolkit)) {
      return found;
    }
  }
  return std::nullopt;
}

// One that was named outright is that toolkit or nothing: it is never replaced by a download.
Match named_toolkit(Session& session, const Asked& asked) {
  const auto foreign = asked.is_local ? foreign_toolkits() : std::vector<Toolkit>{};
  const auto toolkit = !foreign.empty() ? foreign.front()
                       : asked.is_local ? std::nullopt
                                        : toolkit_named(require_home(session.home), asked.toolkit_name);
  if (!toolkit) {
    throw asked.is_local
        ? Error(Fault::unsatisfiable, "`local` means the system's own toolkit, and none was found",
                "set CUDA_HOME to it, or name a version to install")
        : Error(Fault::unsatisfiable, "no toolkit is called " + quote(asked.toolkit_name), "`cudaup list` shows them");
  }
  if (auto found = match_loosely(asked, Purpose::look, *toolkit)) {
    return std::move(*found);
  }
  throw Error(Fault::unsatisfiable,
              fmt::format("CUDA {} in {} does not satisfy {}", toolkit->selection.release.text(),
                          os::display(toolkit->root), as_arguments(asked.request.words)),
              "name a version in place of " + asked.words.at("cuda") + ", and cudaup installs one that does");
}

// Adding a component keeps the release and the libraries that are installed, where they fit.
std::optional<Plan> plan_addition(Session& session, const Asked& asked, const std::optional<Path>& prefix) {
  auto request = asked.request;
  request.components.clear();
  request.target.clear();
  const auto at_prefix = prefix ? Toolkit::open(*prefix) : std::nullopt;
  const auto base = at_prefix                 ? match(request, *at_prefix)
                    : !prefix && session.home ? find_installed(*session.home, request, false)
                                              : std::nullopt;
  if (!base || base->plan.doubtful) {
    return std::nullopt;
  }
  request = asked.request;
  request.cuda = VersionRange::parse(request.words["cuda"] = base->toolkit.selection.release.text());
  for (auto& wish : request.components) {
    if (const auto* own = base->toolkit.selection.find(wish.name);
        own != nullptr && wish.library != nullptr && wish.pin.is_open()) {
      wish.pin = VersionRange::parse(split(own->manifest.label, "-").front());
    }
  }
  auto plan = resolve_one(session, request).plan;
  return plan && !plan->doubtful ? std::move(plan) : std::nullopt;
}

}  // namespace

std::vector<Toolkit> foreign_toolkits() {
  std::vector<Toolkit> found;
  const auto* platform = own_platform();
  for (const auto& place :
       platform != nullptr ? usual_toolkit_places(deactivated(os::environment())) : std::vector<Path>{}) {
    if (auto toolkit = os::status(place / records_folder) ? std::nullopt : describe_foreign(place, platform->name)) {
      found.push_back(std::move(*toolkit));
    }
  }
  return found;
}

Path visual_studio_record(const Path& root) {
  return root / records_folder / "visual-studio.txt";
}

std::optional<Match> find_toolkit(Session& session, const Asked& asked, Purpose purpose) {
  const auto prefix = session.prefix();
  if (asked.names_a_toolkit()) {
    if (prefix) {
      throw Error(Fault::input, quote(asked.words.at("cuda")) + " and --prefix name two toolkits",
                  "give a version, or drop --prefix");
    }
    return named_toolkit(session, asked);
  }
  if (!prefix && !session.home) {
    return std::nullopt;
  }
  if (auto plan = prefix && purpose == Purpose::look ? std::nullopt : locked_plan(session, asked)) {
    auto toolkit = Toolkit::open(prefix ? *prefix : session.home->toolkits() / keyed_tree_name(plan->selection));
    return toolkit && toolkit->selection.covers(plan->selection)
               ? std::optional(Match{std::move(*toolkit), std::move(*plan)})
               : std::nullopt;
  }
  if (prefix) {
    const auto toolkit = Toolkit::open(*prefix);
    return toolkit ? match_loosely(asked, purpose, *toolkit) : std::nullopt;
  }
  const bool probes = purpose == Purpose::install && !asked.has_wishes();
  for (const auto& request :
       probes ? std::vector{request_for_this_machine(session, asked)} : readings(asked, purpose)) {
    if (auto found = find_installed(*session.home, request, purpose != Purpose::install)) {
      return found;
    }
  }
  return std::nullopt;
}

Match require_toolkit(Session& session, const Asked& asked, Purpose purpose) {
  if (auto found = find_toolkit(session, asked, purpose)) {
    return std::move(*found);
  }
  const auto prefix = session.prefix();
  const auto wanted = as_arguments(asked.words);
  const auto where = prefix ? " --prefix " + shell_word(os::display(*prefix)) : "";
  throw Error(Fault::unsatisfiable,
              fmt::format("no toolkit {}{}", prefix ? "in " + os::display(*prefix) : "is installed",
                          wanted.empty() ? "" : " that satisfies " + wanted),
              std::string(trim("install it: cudaup install " + as_arguments(asked.flags))) + where);
}

Plan plan_install(Session& session, const Asked& asked, Destination& destination) {
  destination = {.prefix = session.prefix(), .fills_store = session.arguments.flag("store")};
  if (auto plan = locked_plan(session, asked)) {
    destination.own_tree = true;
    return std::move(*plan);
  }
  if (session.arguments.flag("upgrade")) {
    session.loader().distrust_listings();
  } else if (auto plan = asked.has_wishes() ? plan_addition(session, asked, destination.prefix) : std::nullopt) {
    return std::move(*plan);
  }
  return resolve_asked(session, asked).plan.value();
}

Match install_plan(Session& session, const Asked& asked, Plan plan, const Destination& destination) {
  const auto started = std::chrono::steady_clock::now();
  require_complete(plan);
  warn_of(session, plan);
  auto installer = session.installer();
  const auto attempt = [&] {
    return in_context("cannot install CUDA " + plan.selection.release.text(),
                      [&] { return installer.install(plan.selection, destination); });
  };
  std::optional<Toolkit> toolkit;
  try {
    toolkit = attempt();
  } catch (const Error& error) {
    // The manifest may have been replaced since it was cached. A lock's digests are never overridden.
    if (error.fault != Fault::integrity || locked_plan(session, asked) || !session.loader().distrust_manifests()) {
      throw;
    }
    Destination same;
    auto fresh = plan_install(session, asked, same);
    if (fresh.selection.key() == plan.selection.key()) {
      throw;
    }
    session.console.info("the manifest has changed on the server; going on with the new one");
    plan = std::move(fresh);
    toolkit = attempt();
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
  session.console.info(fmt::format("installed CUDA {} in {} ({}, {:.1f} s)", plan.selection.release.text(),
                                   os::display(toolkit->root), human_bytes(toolkit->size), took.count()));
  return {std::move(*toolkit), std::move(plan), true};
}

Match ensure_toolkit(Session& session, const Asked& asked, Purpose purpose) {
  std::optional<Match> found;
  try {
    found = session.arguments.flag("upgrade") && !asked.names_a_toolkit() ? std::nullopt
                                                                          : find_toolkit(session, asked, purpose);
  } catch (const Error& error) {
    if (error.fault != Fault::integrity) {  // A toolkit with a damaged receipt is installed again.
      throw;
    }
  }
  if (found) {
    return std::move(*found);
  }
  Destination destination;
  auto plan = plan_install(session, asked, destination);
  // Probed meanwhile, so that `env` and `run`, which write nothing, need not start a compiler.
  ThreadGroup probing(Cancel::root());
  if (!session.prefix() && plan.selection.find("cuda_nvcc") != nullptr) {
    probing.start([&finder = session.compilers()] { finder.standard(); });
  }
  auto installed = install_plan(session, asked, std::move(plan), destination);
  probing.finish();
  if (!session.prefix()) {
    compiler_for(session, asked, installed);
    session.compilers().save_cache();
  }
  return installed;
}

CompilerChoice compiler_for(Session& session, const Asked& asked, const Match& match) {
  const auto& selection = match.toolkit.selection;
  if (selection.find("cuda_nvcc") == nullptr || !runs_here(selection.platform)) {
    return {};
  }
  const bool is_cross = !match.plan.target.empty();
  return choose_compiler(session.compilers(), asked.words, asked.request, selection.release,
                         platform_named(is_cross ? match.plan.target : selection.platform), is_cross);
}

Activation activation_for(Session& session, const Asked& asked, const Match& match, bool sets_library_path) {
  const auto& request = asked.request;
  const auto& release = match.toolkit.selection.release;
  const auto [compiler, problem] = compiler_for(session, asked, match);
  if (!problem.empty()) {
    session.console.warn(problem);
  }
  if (compiler && !release_facts().has("nvcc_prepend_flags", release)) {
    session.console.warn(fmt::format("this nvcc reads no variable for its compiler: outside CMake, pass -ccbin {}",
                                     os::display(compiler->path)));
  }
  ActivationOptions options{compiler, request.allow_unsupported_compiler,
                            request.library_path.value_or(sets_library_path)};
  if (const auto* compat = request.compat ? match.toolkit.selection.find("cuda_compat") : nullptr) {
    const auto objection =
        objection_to_compat(Version::try_parse(compat->version).value_or(Version{}), release, probe_driver());
    options.compat = objection.empty();
    if (!options.compat) {
      session.console.info("the forward-compatibility driver is not used, as " + objection);
    }
  }
  return activate(match.toolkit, match.plan, options);
}

}  // namespace cudaup
