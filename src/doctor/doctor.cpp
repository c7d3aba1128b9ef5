#include "doctor/doctor.hpp"

#include <fmt/format.h>

#include "activate/switching.hpp"
#include "catalog/compilers.hpp"
#include "choose/named_toolkits.hpp"
#include "doctor/rival_toolkits.hpp"
#include "jobs/activating.hpp"
#include "jobs/install.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "resolve/request_text.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

std::optional<UseInstalled> toolkit_in_question(const UserRequest& user, const Settings& settings, Context& context) {
  const auto active = active_root(os::environment());
  const bool is_pointed_at = !user.flags.empty() || settings.prefix;
  if (auto toolkit = active.empty() || is_pointed_at ? std::nullopt : Toolkit::open(active)) {
    return UseInstalled{{user.request}, std::move(*toolkit)};
  }
  try {
    return provide(user, settings, Purpose::activate, context);
  } catch (const Error& error) {
    if (error.detail != Detail::not_installed) {
      throw;
    }
  }
  auto foreign = user.words.empty() && !is_pointed_at ? foreign_toolkits() : std::vector<Toolkit>{};
  return foreign.empty() ? std::nullopt : std::optional(UseInstalled{{user.request}, std::move(foreign.front())});
}

std::string activation_command(const Toolkit& toolkit, const Context& context) {
  const bool has_name = toolkit.is_adopted || (context.home && toolkit.root.parent_path() == context.home->toolkits());
  const auto which = has_name ? toolkit.name : "--prefix " + shell_word(os::display(toolkit.root));
  return os::is_windows() ? fmt::format("cudaup env {} | Out-String | iex", which)
                          : fmt::format("eval \"$(cudaup env {})\"", which);
}

void examine(UseInstalled installed, Checkup& checkup, Context& context) {
  const auto environment = os::environment();
  installed.plan.selection = installed.toolkit.selection;
  installed.plan.code = installed.request.arch.targets_in(installed.plan.selection.release);
  const auto compiler = compiler_for(installed, context);
  Strings said_as_findings;
  const auto activation = activation_for(installed, Scope::cuda_work, context, said_as_findings);
  append(checkup.findings, check_environment(activation, environment, activation_command(installed.toolkit, context)));
  append(checkup.findings, check_system_cuda(activation, environment, activation_command(installed.toolkit, context)));
  append(checkup.findings, check_build_folders(activation, context.folder));
  if (installed.request.claims.empty()) {
    append(checkup.findings, check_active_python(activation, environment));
  }
  append(checkup.findings, check_link_files(activation, installed.toolkit.selection));
  append(checkup.findings, check_driver_fit(checkup.driver, activation));
  if (const auto& clang = compiler.compiler; clang && clang->family == "clang") {
    if (auto objection = compiler_facts().objection_to_clang(clang->version, activation.release); !objection.empty()) {
      checkup.findings.push_back({false, std::move(objection), "compile CUDA with nvcc"});
    }
  }
  if (!compiler.problem.empty()) {
    checkup.findings.push_back({true, compiler.problem, compiler.advice});
    checkup.kernel = "not tried, for want of a host compiler";
    return;
  }
  const auto kernel = test_kernel(activation, checkup.driver, environment);
  append(checkup.findings, kernel.findings);
  checkup.kernel = kernel.outcome;
}

}  // namespace

Checkup check_up(const Words& flags, const Settings& settings, Context& context) {
  const auto user = read_request(flags, settings, Purpose::activate, context);
  context.compilers().ask_wrappers_again();
  Checkup checkup{.driver = probe_driver()};
  checkup.compilers = map_to(context.compilers().all(), [](const HostCompiler& compiler) {
    return compiler.title() + (compiler.is_fetched ? " (fetched)" : "");
  });
  context.note_machine();
  if (context.home) {
    checkup.toolkits = map_to(installed_toolkits(*context.home, context.reporter),
                              [](const Toolkit& toolkit) { return toolkit.name; });
  }
  if (const auto installed = toolkit_in_question(user, settings, context)) {
    checkup.checked = installed->toolkit;
    examine(*installed, checkup, context);
  } else {
    checkup.findings.push_back(
        {true, "no toolkit is installed" + (user.words.empty() ? "" : " that satisfies " + as_arguments(user.words)),
         std::string(trim("cudaup install " + as_arguments(flags)))});
  }
  return checkup;
}

}  // namespace cudaup
