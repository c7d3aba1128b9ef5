#include <fmt/format.h>

#include "activate/switching.hpp"
#include "cli/diagnosis.hpp"
#include "cli/toolkits.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

// With no version given, the toolkit that this shell has active, whichever way it came there.
std::optional<Match> toolkit_in_question(Session& session, const Asked& asked) {
  const auto active = active_root(os::environment());
  if (auto toolkit =
          active.empty() || !asked.flags.empty() || session.prefix() ? std::nullopt : Toolkit::open(active)) {
    return Match{std::move(*toolkit), {}};
  }
  if (auto found = find_toolkit(session, asked, Purpose::look); found || asked.has_wishes()) {
    return found;
  }
  auto foreign = foreign_toolkits();
  return foreign.empty() ? std::nullopt : std::optional(Match{std::move(foreign.front()), {}});
}

std::string activation_command(const Session& session, const Toolkit& toolkit) {
  const bool is_ours = toolkit.is_adopted || (session.home && toolkit.root.parent_path() == session.home->toolkits());
  const auto which = is_ours ? toolkit.name : "--prefix " + shell_word(os::display(toolkit.root));
  return os::is_windows() ? fmt::format("cudaup env {} | Out-String | iex", which)
                          : fmt::format("eval \"$(cudaup env {})\"", which);
}

void append(Findings& findings, const Findings& more) {
  findings.insert(findings.end(), more.begin(), more.end());
}

// Gives what became of the test kernel.
std::string examine(Session& session, const Asked& asked, const Match& match, Findings& findings) {
  const auto environment = os::environment();
  const auto problem = compiler_for(session, asked, match).problem;
  session.console.set_threshold(Reporter::Level::error);  // Its warnings are findings here.
  const auto activation = activation_for(session, asked, match, true);
  append(findings, check_environment(activation, environment, activation_command(session, match.toolkit)));
  append(findings, check_driver_fit(probe_driver(), activation));
  if (const auto split_at = problem.find("; "); !problem.empty()) {
    findings.push_back({true, problem.substr(0, split_at), problem.substr(split_at + 2)});
    return "not tried, for want of a host compiler";
  }
  const auto kernel = test_kernel(activation, probe_driver(), environment);
  append(findings, kernel.findings);
  return kernel.outcome;
}

int run_doctor(Session& session) {
  const auto asked = gather(session);
  const auto& driver = probe_driver();
  const auto match = toolkit_in_question(session, asked);
  const auto gpus =
      map_to(driver.gpus, [](const Gpu& gpu) { return fmt::format("{} (sm_{})", gpu.name, gpu.capability); });
  const auto compilers =
      map_to(session.compilers().all(), [](const HostCompiler& compiler) { return compiler.title(); });
  const auto installed = session.installed();
  const auto toolkits = map_to(installed, [](const Toolkit& toolkit) { return toolkit.name; });
  session.compilers().save_cache();

  Findings findings;
  std::string kernel = "not tried";
  if (match) {
    kernel = examine(session, asked, *match, findings);
  } else {
    findings.push_back({true,
                        asked.has_wishes() ? "no toolkit is installed that satisfies " + as_arguments(asked.words)
                                           : "no toolkit is installed",
                        std::string(trim("cudaup install " + as_arguments(asked.flags)))});
  }

  const auto or_none = [](const std::string& text) { return text.empty() ? "none" : text; };
  const auto version = driver.version ? driver.version->text() : "";
  const auto root = match ? os::display(match->toolkit.root) : "";
  auto text =
      table({{"platform", native_platform()},
             {"glibc", or_none(os::glibc_version().value_or(""))},
             {"driver", or_none(version)},
             {"GPUs", or_none(join(gpus, ", "))},
             {"compilers", or_none(join(compilers, ", "))},
             {"toolkits", or_none(join(toolkits, ", "))},
             {"checked", match ? fmt::format("CUDA {} in {}", match->toolkit.selection.release.text(), root) : "none"},
             {"kernel", kernel}});
  for (const auto& finding : findings) {
    text += fmt::format("\n{}: {}\n  fix: {}\n", finding.is_problem ? "problem" : "note", printable(finding.text),
                        printable(finding.fix));
  }
  const bool has_problem = any(findings, [](const Finding& finding) { return finding.is_problem; });
  const auto finding_json = [](const Finding& one) {
    return Json{{"problem", one.is_problem}, {"message", one.text}, {"fix", one.fix}};
  };
  session.report({{"platform", native_platform()},
                  {"glibc", os::glibc_version().value_or("")},
                  {"driver", version},
                  {"gpus", gpus},
                  {"compilers", compilers},
                  {"toolkits", toolkits},
                  {"prefix", root},
                  {"kernel", kernel},
                  {"findings", map_to(findings, finding_json)}},
                 text + (has_problem ? "" : "\nno problems found\n"));
  return has_problem ? 1 : 0;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "check this machine and a toolkit, and say how to fix them",
          {"SPEC", "the default is the active toolkit", 0, 1},
          {{"prefix", "DIR", "check the standalone tree there"}},
          run_doctor,
          "12.9"};
}

}  // namespace cudaup
