#include "jobs/install.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "choose/planning.hpp"
#include "choose/program_fit.hpp"
#include "choose/this_machine.hpp"
#include "host/fetched_compilers.hpp"
#include "jobs/activating.hpp"
#include "jobs/compiler_fetching.hpp"
#include "jobs/stable_links.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

// A standalone tree can be moved, so its compiler is looked for where it is used.
void require_named_compiler(const Choice& choice, bool is_standalone, Context& context) {
  if (!is_standalone && choice.request.names_a_compiler() && !needs_fetched_compiler(choice, context)) {
    compiler_for(choice, context);
  }
}

Strings machine_warnings(const Install& install) {
  return objections_of_machine(install.request, install.plan.selection.release, probe_driver());
}

// So that the hook need not start it.
void note_compiler(const CompilerChoice& choice, Context& context) {
  if (choice.compiler && choice.differs_from_cxx && !os::is_windows()) {
    context.compilers().library_folder(*choice.compiler);
  }
}

// A prefix is left as it was where what came does not serve the request's programs. A tree in the home keeps it, so
// that later commands see why it is passed over.
Provided attempt(Install install, const UserRequest& user, std::optional<Misfit>& misfit, Context& context) {
  const auto started = std::chrono::steady_clock::now();
  const auto& destination = install.destination;
  const bool is_standalone = destination.prefix() != nullptr;
  const auto& release = install.plan.selection.release;
  require_complete(install.plan);
  fetch_compiler_if_needed(install, context);
  require_named_compiler(install, is_standalone, context);
  warn_of(install.plan, context.reporter);

  // The machine is probed meanwhile, for its warnings, and so that `env` and `run` need not start a compiler.
  Strings warnings;
  auto& compilers = context.compilers();
  ThreadGroup probing(Cancel::root());
  probing.start_or_run([&] {
    warnings = machine_warnings(install);
    for (const auto& warning : warnings) {
      context.reporter.warn(warning);
    }
    if (!is_standalone && install.plan.selection.find("cuda_nvcc") != nullptr) {
      compilers.standard();
    }
  });
  const auto inspect = [&](const std::vector<Acquired>& pieces) {
    misfit = find_misfit(user, install.plan.selection, pieces);
    if (misfit && is_standalone) {
      throw misfit->refusal();
    }
  };
  auto toolkit = in_context("cannot install CUDA " + release.text(),
                            [&] { return context.installer().install(install.plan.selection, destination, inspect); });
  probing.finish();
  if (!is_standalone) {
    refresh_stable_links(context);
    note_compiler(compiler_for(install, context), context);
    if (const auto names = toolkit_names(require_home(context.home));
        !names.empty() && release_in_name(names.front()) != release_in_name(names.back())) {
      compilers.all();  // They have a say in which of several releases a bare `run` takes.
    }
    context.note_machine(probe_driver());
  }

  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
  const bool is_scratch = os::is_temporary(toolkit.root.parent_path().filename().string());
  context.reporter.say(is_scratch ? Reporter::Level::debug : Reporter::Level::info,
                       fmt::format("installed CUDA {} in {} ({}, {:.1f} s)", release.text(), os::display(toolkit.root),
                                   human_bytes(toolkit.size), took.count()));
  append(install.plan.warnings, warnings);
  std::erase_if(install.plan.selection.components,
                [&](const Component& one) { return toolkit.selection.find(one) == nullptr; });
  return {{std::move(install), std::move(toolkit)}, true};
}

Provided carry_out_once(const Decision& decision, const UserRequest& user, Purpose purpose,
                        std::optional<Misfit>& misfit, Context& context) {
  const auto* installed = std::get_if<UseInstalled>(&decision);
  if (installed == nullptr) {
    return attempt(std::get<Install>(decision), user, misfit, context);
  }
  if (purpose != Purpose::activate) {
    fetch_compiler_if_needed(*installed, context);
  }
  return {*installed};
}

Provided carry_out_with_current_manifest(const Decision& decision, const UserRequest& user, const Settings& settings,
                                         Purpose purpose, std::optional<Misfit>& misfit, Context& context) {
  try {
    return carry_out_once(decision, user, purpose, misfit, context);
  } catch (const Error& error) {
    // The manifest may have been replaced since it was cached. A lock's digests are never overridden.
    const auto* install = std::get_if<Install>(&decision);
    if (error.fault != Fault::integrity || install == nullptr || install->is_locked ||
        !context.loader().distrust_manifests()) {
      throw;
    }
    const auto second = decide(user, settings, purpose, context);
    if (choice_of(second).plan.selection.key() == install->plan.selection.key()) {
      throw;
    }
    context.reporter.info("the manifest has changed on the server; going on with the new one");
    return carry_out_once(second, user, purpose, misfit, context);
  }
}

}  // namespace

Provided provide(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context) {
  return carry_out(decide(user, settings, purpose, context), user, settings, purpose, context);
}

Provided carry_out(Decision decision, const UserRequest& user, const Settings& settings, Purpose purpose,
                   Context& context) {
  std::optional<Provided> provided;
  repeat_until_it_fits(user, [&](const UserRequest& request) {
    if (&request != &user) {
      decision = decide(request, settings, purpose, context);
    }
    std::optional<Misfit> misfit;
    try {
      provided = carry_out_with_current_manifest(decision, request, settings, purpose, misfit, context);
    } catch (const Error& error) {
      if (!misfit || error.detail != Detail::misfit) {
        throw;
      }
    }
    return misfit;
  });
  return std::move(provided).value();
}

void rehearse(Decision& decision, const Settings& settings, Context& context) {
  require_named_compiler(choice_of(decision), settings.prefix.has_value(), context);
  if (auto* install = std::get_if<Install>(&decision)) {
    require_complete(install->plan);
    if (!settings.prefix) {
      require_home(context.home);
    }
    append(install->plan.warnings, machine_warnings(*install));
  }
}

void finish_install(const Provided& provided, const Settings& settings, Context& context) {
  warn_of(provided.plan, context.reporter);
  if (settings.prefix) {
    context.installer().tidy(provided.toolkit);
    return;
  }
  const auto choice = compiler_for(provided, context);
  if (!choice.problem.empty()) {
    context.reporter.warn(choice.problem + "; " + choice.advice);
  }
  note_compiler(choice, context);
  context.note_machine();
}

std::pair<Provided, std::vector<os::File>> provide_and_hold(const UserRequest& user, const Settings& settings,
                                                            Context& context) {
  constexpr int most_tries = 50;
  for (int tries = 0; tries < most_tries; ++tries) {
    auto provided = provide(user, settings, Purpose::run, context);
    const auto& root = provided.toolkit.root;
    std::error_code absent;
    auto in_use = fs::is_regular_file(Toolkit::use_file(root), absent)
                      ? os::File::open_if_present(Toolkit::use_file(root))
                      : std::nullopt;
    const bool is_held = !in_use || in_use->try_lock(os::File::Lock::shared) != os::File::LockOutcome::busy;
    // Another cudaup may have removed it between our finding it and our locking it.
    if (provided.toolkit.is_adopted || (is_held && os::status(Toolkit::receipt_file(root)))) {
      std::vector<os::File> held;
      if (in_use) {
        held.push_back(std::move(*in_use));
      }
      if (const auto compiler = compiler_for(provided, context).compiler; compiler && compiler->is_fetched) {
        held.push_back(hold_in_use(*compiler));
      }
      return {std::move(provided), std::move(held)};
    }
    Cancel::root().sleep(std::chrono::milliseconds(10));
  }
  throw Error(Fault::other, "another process keeps removing the toolkit",
              "stop that process, then run the command again");
}

}  // namespace cudaup
