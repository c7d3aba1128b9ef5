#include <fmt/format.h>

#include "activate/github.hpp"
#include "base/embedded.hpp"
#include "cli/action_inputs.hpp"
#include "cli/bundles.hpp"
#include "cli/matrix_check.hpp"
#include "host/machine.hpp"
#include "host/visual_studio.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "store/bundle_writer.hpp"

// The steps of the actions in action/. Between them run actions/cache's restore and save.
namespace cudaup {
namespace {

void output(const std::string& name, const std::string& value) {
  github::append("GITHUB_OUTPUT", github::entry(name, value));
}

Path scratch_folder() {
  return Path(os::variable("RUNNER_TEMP").value_or(fs::temp_directory_path().string())) / "cudaup";
}

// Both `plan` and `install` work it out; the second time the manifests are cached.
struct Job {
  explicit Job(Session& session) : asked(gather(session, {.default_toolkit = false})) {
    if (asked.is_local) {
      plan = require_toolkit(session, asked, Purpose::look).plan;
      return;
    }
    const auto locked = locked_plan(session, asked);
    plan = locked ? *locked : resolve_asked(session, asked).plan.value();
    require_complete(plan);
    const auto prefix = session.prefix();
    destination = {.prefix = prefix, .own_tree = true};
    key = fmt::format("cudaup-{}-{}-{}-{}", stored_format, plan.selection.platform, plan.selection.release.text(),
                      fingerprint(plan.selection.key() + (prefix ? os::display(*prefix) : "")));
    // Relative to the workspace: actions/cache mixes the path into the key, and runners differ in their folders.
    bundle = "." + key + ".tar.zst";
    const auto toolkit =
        Toolkit::open(prefix ? *prefix : require_home(session.home).toolkits() / keyed_tree_name(plan.selection));
    const bool is_wanted = !session.arguments.value("cache") || session.arguments.flag("cache");
    // A tree that already holds something would make the cached bundle differ from its key.
    uses_cache = is_wanted && !toolkit;
  }

  Asked asked;
  Plan plan;
  Destination destination;
  std::string key;
  Path bundle;
  bool uses_cache = false;
};

void plan_step(Session& session) {
  const Job job(session);
  const auto spec = value_of(job.asked.flags, "cuda");
  const auto& release = job.plan.selection.release;
  if (parse_number(spec) && release[1] != 0) {
    session.console.print(github::command(
        "notice",
        fmt::format("cuda: {0} means the newest {0}.x, which is {1}. YAML reads an unquoted {0}.0 as {0}; "
                    "for that release write '{0}.0' in quotes.",
                    spec, release.text()),
        "cudaup"));
  }
  output("key", job.uses_cache ? job.key : "");
  output("bundle", os::display(job.bundle));
}

// Trouble with the cache never fails a job.
std::optional<Match> restore_cached(Session& session, const Job& job) {
  if (!job.uses_cache || !os::status(job.bundle)) {
    return std::nullopt;
  }
  const os::Discarded bundle(job.bundle);
  try {
    return restore(session, job.asked, job.bundle.string(), std::nullopt, job.plan, job.destination);
  } catch (const Error& error) {
    Cancel::root().check();
    session.console.warn("the cached toolkit cannot be used, so it is installed afresh: " + error.summary());
    return std::nullopt;
  }
}

std::string summary(const Match& match, bool was_cached, double seconds) {
  const auto& selection = match.plan.selection;
  auto text = fmt::format(
      "### CUDA {} for {}\n\n{} in {:.1f} s; {} on disk.\n\n| component | version | archive |\n|---|---|--:|\n",
      selection.release.text(), selection.platform, was_cached ? "Restored from the cache" : "Installed", seconds,
      human_bytes(match.toolkit.size));
  for (const auto& component : selection.components) {
    text += fmt::format("| {} | {} | {} |\n", github::cell(component.name), github::cell(component.version),
                        human_bytes(component.archive.size));
  }
  return text + (match.plan.code.empty() ? "\n" : "\nArchitectures: " + cmake_list(match.plan.code) + "\n\n");
}

void activate_for_job(Session& session, const Job& job, const Match& match, bool is_jimver) {
  auto activation = activation_for(session, job.asked, match, true);
  if (is_jimver) {
    const auto name = versioned_path_variable(activation.release);
    if (activation.value(name).empty()) {
      activation.changes.push_back({Change::Kind::set, name, {activation.root}});
    }
    activation.changes.push_back({Change::Kind::set, "CUDA_PATH_VX_Y", {name}});
  }
  const auto files = github::activation_files(activation, os::environment());
  github::append("GITHUB_ENV", files.env);
  github::append("GITHUB_PATH", files.path);
  const auto matcher = scratch_folder() / "nvcc-matcher.json";
  os::replace_file(matcher, embedded("action/nvcc-matcher.json"), os::Durability::cache);
  session.console.print(github::command("add-matcher", os::display(matcher)));
}

void install_step(Session& session, bool is_jimver) {
  const auto started = std::chrono::steady_clock::now();
  const Job job(session);
  warn_of(session, job.plan);
  const bool was_offered = job.uses_cache && os::status(job.bundle);
  auto match = job.asked.is_local ? require_toolkit(session, job.asked, Purpose::look) : restore_cached(session, job);
  const bool was_cached = match && !job.asked.is_local;
  if (!match) {
    match = install_plan(session, job.asked, job.plan, job.destination);
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
  const auto& toolkit = match->toolkit;
  activate_for_job(session, job, *match, is_jimver);
  try {
    if (session.arguments.flag("register-visual-studio")) {
      register_with_visual_studio(toolkit.root, visual_studio_record(toolkit.root), os::environment());
    }
  } catch (const Error& error) {
    session.console.warn("not registered with Visual Studio: " + error.summary());
  }
  output("release", toolkit.selection.release.text());
  output("path", os::display(toolkit.root));
  output("architectures", cmake_list(match->plan.code));
  output("cache-hit", was_cached ? "true" : "false");
  // A key cannot be saved twice, so a damaged entry stays until GitHub evicts it.
  output("save",
         job.uses_cache && !was_offered && toolkit.selection.key() == job.plan.selection.key() ? "true" : "false");
  github::append("GITHUB_STEP_SUMMARY", summary(*match, was_cached, took.count()));
}

void pack_step() {
  write_bundle(Toolkit::open(os::variable("CUDAUP_TOOLKIT").value()).value(),
               user_path(os::variable("CUDAUP_BUNDLE").value()));
}

void matrix_step(Session& session) {
  const auto& arguments = session.arguments;
  const auto jobs =
      check_matrix(session, user_path(arguments.value("file").value_or("")), arguments.value("at").value_or(""),
                   arguments.values("map"), words_from_flags(arguments));
  require_rows(jobs, arguments.flag("prune"), session.console);
  output("matrix", compact(include_json(jobs)));
}

int run_action(Session& session) {
  const auto step = session.arguments.operands.front();
  const bool is_jimver = os::variable("CUDAUP_FLAVOUR") == "jimver";
  try {
    const auto inputs = read_action_inputs();
    add_as_arguments(is_jimver ? from_jimver(inputs, os::is_windows(), session.console) : inputs, session.arguments);
    if (step == "plan") {
      plan_step(session);
      return 0;
    }
    if (step == "install") {
      install_step(session, is_jimver);
    } else if (step == "pack") {
      pack_step();
    } else if (step == "discard") {
      os::remove_file(os::variable("CUDAUP_BUNDLE").value());
    } else if (step == "matrix") {
      matrix_step(session);
    } else {
      throw Error(Fault::input, "the actions have no step " + quote(step));
    }
  } catch (const Error& error) {
    Strings lines = error.causes;
    lines.insert(lines.begin(), error.message);
    lines.push_back(error.hint.empty() ? "" : "Fix: " + error.hint);
    session.console.print(github::command(step == "pack" ? "warning" : "error", join(lines, "\n"), "cudaup"));
    throw;
  }
  for (const auto& warning : Strings(session.console.warnings())) {
    session.console.print(github::command("warning", warning, "cudaup"));
  }
  return 0;
}

}  // namespace

Command action_command() {
  return {"action", "", {"STEP", "plan, install, pack, discard or matrix", 1, 1}, {}, run_action, "plan"};
}

}  // namespace cudaup
