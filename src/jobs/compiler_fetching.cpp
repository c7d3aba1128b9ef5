#include "jobs/compiler_fetching.hpp"

#include <fmt/format.h>

#include "catalog/conda.hpp"
#include "host/fetched_compilers.hpp"
#include "host/machine.hpp"
#include "resolve/checks.hpp"

namespace cudaup {
namespace {

bool may_fetch_for(const Request& request, const Selection& selection) {
  const bool needs_one = selection.find("cuda_nvcc") != nullptr || request.names_a_compiler();
  return request.fetch_compiler && needs_one && request.target.empty() && request.from_machine.compiler_path.empty() &&
         !platform_named(selection.platform).is_windows();
}

Error cannot_be_had(const Request& request, const Selection& selection, const Conda& conda) {
  const auto& platform = platform_named(selection.platform);
  Error error(
      Fault::unsatisfiable,
      fmt::format("conda-forge has no {} for CUDA {}",
                  request.names_a_compiler() ? request.compilers.front().title() : "gcc", selection.release.text()),
      "name one of those with --host-compiler");
  for (const auto& [family, package] : conda_facts().packages) {
    Strings majors;
    for (const auto& version : conda.versions_of(family, platform.processor)) {
      if (!check_compiler({family, version}, request, selection.release, platform).refused()) {
        add_once(majors, std::to_string(version[0]));
      }
    }
    std::ranges::reverse(majors);
    error.causes.push_back(
        fmt::format("of {} it has {}", family, majors.empty() ? "none that fits" : join(majors, ", ")));
  }
  return error;
}

Compiler newest_to_be_had(const Request& request, const Selection& selection, const Conda& conda) {
  const auto& platform = platform_named(selection.platform);
  const auto family = request.names_a_compiler() ? request.compilers.front().family : "gcc";
  auto supported = request;
  supported.allow_unsupported_compiler = false;  // Fetch an unsupported compiler only if it was named.
  std::optional<Compiler> doubtful;
  for (const auto& version : conda_facts().packages.contains(family) ? conda.versions_of(family, platform.processor)
                                                                     : std::vector<Version>{}) {
    Compiler compiler{family, version};
    if (!will_do(compiler, supported, selection.release, platform)) {
      continue;
    }
    if (request.names_a_compiler() || check_compiler(compiler, supported, selection.release, platform).doubts.empty()) {
      return compiler;
    }
    doubtful = doubtful ? doubtful : compiler;
  }
  if (!doubtful) {
    throw cannot_be_had(request, selection, conda);
  }
  return *doubtful;
}

bool still_does(const std::optional<Compiler>& earlier, const Request& request, const Selection& selection) {
  return earlier && conda_facts().packages.contains(earlier->family) &&
         (request.names_a_compiler() || earlier->family == "gcc") &&
         will_do(*earlier, request, selection.release, platform_named(selection.platform));
}

}  // namespace

bool needs_fetched_compiler(const Choice& choice, Context& context) {
  const auto& selection = choice.plan.selection;
  return may_fetch_for(choice.request, selection) && runs_here(selection.platform) &&
         !choose_compiler(context.compilers(), choice.request, selection.release, platform_named(selection.platform),
                          false)
              .problem.empty();
}

void fetch_compiler_if_needed(const Choice& choice, Context& context) {
  if (!needs_fetched_compiler(choice, context)) {
    return;
  }
  const auto& request = choice.request;
  const auto& selection = choice.plan.selection;
  const auto& home = require_home(context.home);
  const auto lock = home.lock(os::File::Lock::shared, context.reporter);
  const auto conda = context.conda();
  const auto& locked = request.locked_compiler;
  install_compiler(
      home, locked && still_does(locked, request, selection) ? *locked : newest_to_be_had(request, selection, conda),
      conda, context.reporter);
}

std::optional<Compiler> compiler_to_lock(const Request& request, const Selection& selection,
                                         const std::optional<Compiler>& earlier, Context& context) {
  if (!may_fetch_for(request, selection) || still_does(earlier, request, selection)) {
    return may_fetch_for(request, selection) ? earlier : std::nullopt;
  }
  const auto lock = require_home(context.home).lock(os::File::Lock::shared, context.reporter);
  try {
    return newest_to_be_had(request, selection, context.conda());
  } catch (const Error& error) {
    // A channel's copy may have only its own machines' platform.
    if (runs_here(selection.platform) || error.fault == Fault::interrupted) {
      throw;
    }
    context.reporter.warn(fmt::format("no compiler is pinned for {}: {}", selection.platform, error.summary()));
    return std::nullopt;
  }
}

}  // namespace cudaup
