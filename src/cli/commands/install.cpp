#include <fmt/format.h>

#include "cli/bundles.hpp"
#include "cli/plan_report.hpp"
#include "cli/toolkits.hpp"
#include "host/visual_studio.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

int dry_run(Session& session, const Asked& asked) {
  Destination destination;
  const auto found = session.arguments.flag("upgrade") ? std::nullopt : find_toolkit(session, asked, Purpose::install);
  const auto plan = found ? found->plan : plan_install(session, asked, destination);
  warn_of(session, plan);
  Json json = found ? match_json(session, *found) : plan_json(session, plan);
  if (destination.prefix) {
    json["prefix"] = os::display(*destination.prefix);
  }
  json["installed"] = found.has_value();
  session.report(json,
                 plan_text(plan) + (found ? "already installed in " + os::display(found->toolkit.root) + "\n" : ""));
  return 0;
}

Match install_from_bundle(Session& session, const std::string& bundle) {
  const auto asked = gather(session, {.project = session.arguments.flag("locked"), .default_toolkit = false});
  const auto locked = session.arguments.flag("locked") ? locked_plan(session, asked) : std::nullopt;
  const auto digest = session.arguments.value("sha256");
  return restore(session, asked, bundle, digest ? std::optional(Sha256::parse(*digest)) : std::nullopt, locked,
                 {.prefix = session.prefix(), .own_tree = locked.has_value()});
}

void tell_next_step(Session& session, const Asked& asked, const Match& match) {
  const auto& toolkit = match.toolkit;
  const auto root = os::display(toolkit.root);
  if (!match.is_new) {
    warn_of(session, match.plan);
    session.console.info(fmt::format("CUDA {} is already installed in {}", toolkit.selection.release.text(), root));
  }
  if (session.prefix()) {
    return;
  }
  if (const auto problem = compiler_for(session, asked, match).problem; !problem.empty()) {
    session.console.warn(problem);
  }
  session.compilers().save_cache();
  // This is the one choice that suits the machine, so later commands without a version should mean it too.
  if (!asked.has_wishes() && !asked.lock && session.home && !session.arguments.value("from")) {
    session.home->set_default_words({{"cuda", toolkit.selection.release.series()}});
    session.console.info("it is now the default; `cudaup shell-init --help` shows how to put it on PATH");
  }
  if (match.is_new && toolkit.selection.find("visual_studio_integration") != nullptr) {
    session.console.info(fmt::format("for CMake's Visual Studio generator, add -T \"cuda={}\"", root));
  }
}

int run_install(Session& session) {
  const auto& arguments = session.arguments;
  const auto bundle = arguments.value("from");
  for (const auto& [option, needed] : {std::pair{"store", "prefix"}, std::pair{"sha256", "from"}}) {
    if (arguments.value(option) && !arguments.value(needed)) {
      throw Error(Fault::input, fmt::format("--{} goes with --{}", option, needed), "see `cudaup install --help`");
    }
  }
  if (bundle && (arguments.flag("dry-run") || arguments.flag("store"))) {
    throw Error(Fault::input, "--from goes with neither --dry-run nor --store", "`tar -tf` lists what a bundle holds");
  }
  const auto asked = bundle ? Asked{} : gather(session);
  if (arguments.flag("dry-run")) {
    return dry_run(session, asked);
  }
  const auto match = bundle ? install_from_bundle(session, *bundle) : ensure_toolkit(session, asked, Purpose::install);
  if (!match.is_new && session.prefix()) {
    session.installer().tidy(match.toolkit);
  }
  tell_next_step(session, asked, match);
  if (arguments.flag("register-visual-studio")) {
    if (match.toolkit.is_adopted) {
      throw Error(Fault::input, "cudaup registers only toolkits that it installed", "name a version in place of local");
    }
    for (const auto& folder :
         register_with_visual_studio(match.toolkit.root, visual_studio_record(match.toolkit.root), os::environment())) {
      session.console.info("registered in " + folder);
    }
  } else if (arguments.value("register-visual-studio")) {
    unregister_from_visual_studio(visual_studio_record(match.toolkit.root));
  }
  if (session.wants_json()) {
    session.console.print_json(match_json(session, match));
  }
  return 0;
}

}  // namespace

Command install_command() {
  return {"install",
          "install a toolkit; with no request, one that suits this machine",
          spec_operand(),
          request_options({{"prefix", "DIR", "make a standalone, movable tree there"},
                           {"store", "", "with --prefix, also keep the components in the store"},
                           {"locked", "", "fail unless cudaup.lock fits"},
                           {"upgrade", "", "resolve afresh, even if an installed toolkit fits"},
                           {"from", "FILE|URL", "restore a bundle"},
                           {"sha256", "HEX", "the digest that the bundle must have"},
                           {"dry-run", "", "print the plan and install nothing"},
                           {"register-visual-studio", "",
                            "copy the MSBuild files into Visual Studio; =false, or `remove`, takes them out"}}),
          run_install,
          "12.9 -c compiler,cublas"};
}

}  // namespace cudaup
