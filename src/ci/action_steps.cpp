#include "ci/action_steps.hpp"

#include <fmt/format.h>

#include <mutex>

#include "app/bundling.hpp"
#include "app/environment.hpp"
#include "app/planning.hpp"
#include "app/upkeep.hpp"
#include "base/embedded.hpp"
#include "bundle/writer.hpp"
#include "ci/github.hpp"
#include "ci/jimver.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

// Passes everything on, and keeps the warnings.
class Annotator : public Reporter {
 public:
  explicit Annotator(Reporter& next) : next_(next) {}

  void say(Level level, const std::string& text) override {
    next_.say(level, text);
    if (level == Level::warning) {
      const std::lock_guard lock(mutex_);
      add_once(warnings_, text);
    }
  }
  std::shared_ptr<Progress> track(const std::string& name, std::uint64_t size) override {
    return next_.track(name, size);
  }

  [[nodiscard]] const Strings& warnings() const { return warnings_; }

 private:
  Reporter& next_;
  std::mutex mutex_;
  Strings warnings_;
};

void set_output(const std::string& name, const std::string& value) {
  github::append("GITHUB_OUTPUT", github::entry(name, value));
}

std::string summary(const Provided& provided, bool was_cached, double seconds) {
  const auto& selection = provided.plan.selection;
  auto text = fmt::format(
      "### CUDA {} for {}\n\n{} in {:.1f} s; {} on disk.\n\n| component | version | archive |\n|---|---|--:|\n",
      selection.release.text(), selection.platform, was_cached ? "Restored from the cache" : "Installed", seconds,
      human_bytes(provided.toolkit.size));
  for (const auto& component : selection.components) {
    text += fmt::format("| {} | {} | {} |\n", github::cell(component.name), github::cell(component.version),
                        human_bytes(component.archive.size));
  }
  return text + (provided.plan.code.empty() ? "\n" : "\nArchitectures: " + cmake_list(provided.plan.code) + "\n\n");
}

// Both `plan` and `install` work it out; the second time the manifests are cached.
class Job {
 public:
  Job(const ActionInputs& inputs, bool is_jimver, Context& context, const CommandSink& emit)
      : inputs_(inputs),
        is_jimver_(is_jimver),
        context_(context),
        emit_(emit),
        settings_(settings_for(inputs, context)),
        user_(read_request(inputs.words, Layer::project, context)),
        decision_(decide(user_, settings_, Purpose::install, context)) {
    const auto& selection = choice_of(decision_).plan.selection;
    const auto prefix = settings_.prefix ? os::display(*settings_.prefix) : "";
    key_ = fmt::format("cudaup-{}-{}-{}-{}", stored_format, selection.platform, selection.release.text(),
                       fingerprint(selection.key() + prefix));
  }

  void plan() {
    rehearse(decision_, settings_, context_);
    const auto spec = value_of(inputs_.words, "cuda");
    const auto& release = choice_of(decision_).plan.selection.release;
    if (parse_number(spec) == release[0] && release[1] != 0) {
      emit_(github::command(
          "notice",
          fmt::format("cuda: {0} means the newest {0}.x, which is {1}. YAML reads an unquoted {0}.0 as {0}; "
                      "for that release write '{0}.0' in quotes.",
                      spec, release.text()),
          "cudaup"));
    }
    set_output("key", uses_cache() ? key_ : "");
    set_output("bundle", os::display(bundle()));
  }

  void install() {
    const auto started = std::chrono::steady_clock::now();
    warn_of(choice_of(decision_).plan, context_.reporter);
    const bool was_offered = uses_cache() && os::status(bundle());
    // A key cannot be saved twice, so a damaged entry stays until GitHub evicts it.
    const bool may_save = uses_cache() && !was_offered;
    const auto cached = was_offered ? restore_cached() : std::nullopt;
    const auto provided = cached ? *cached : carry_out(decision_, user_, settings_, Purpose::install, context_);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
    const auto& toolkit = provided.toolkit;

    activate(provided);
    set_output("release", toolkit.selection.release.text());
    set_output("path", os::display(toolkit.root));
    set_output("architectures", cmake_list(provided.plan.code));
    set_output("cache-hit", cached ? "true" : "false");
    set_output("save",
               may_save && toolkit.selection.key() == choice_of(decision_).plan.selection.key() ? "true" : "false");
    github::append("GITHUB_STEP_SUMMARY", summary(provided, cached.has_value(), took.count()));
  }

 private:
  static Settings settings_for(const ActionInputs& inputs, const Context& context) {
    auto settings = inputs.settings;
    settings.workspace = context.folder;
    return settings;
  }

  // A tree that already holds something would make the cached bundle differ from its key.
  [[nodiscard]] bool uses_cache() const {
    const auto* install = std::get_if<Install>(&decision_);
    return inputs_.cache && install != nullptr && !os::status(Toolkit::receipt_file(install->root));
  }

  // Relative to the workspace: actions/cache mixes the path into the key, and runners differ in their folders.
  [[nodiscard]] Path bundle() const { return "." + key_ + ".tar.zst"; }

  // Trouble with the cache never fails a job.
  std::optional<Provided> restore_cached() {
    const os::Discarded used_up(bundle());
    try {
      return restore_instead_of(std::get<Install>(decision_), bundle(), context_);
    } catch (const Error& error) {
      Cancel::root().check();
      context_.reporter.warn("the cached toolkit cannot be used, so it is installed afresh: " + error.summary());
      return std::nullopt;
    }
  }

  void activate(const Provided& provided) {
    auto activation = activation_for(provided, Scope::cuda_work, context_);
    if (is_jimver_) {
      const auto name = versioned_path_variable(activation.release);
      if (activation.value(name).empty()) {
        activation.changes.push_back({Change::Kind::set, name, {activation.root}});
      }
      activation.changes.push_back({Change::Kind::set, "CUDA_PATH_VX_Y", {name}});
    }
    const auto files = github::activation_files(activation, os::environment());
    github::append("GITHUB_ENV", files.env);
    github::append("GITHUB_PATH", files.path);

    const Path scratch = os::variable("RUNNER_TEMP").value_or(fs::temp_directory_path().string());
    const auto matcher = scratch / "cudaup" / "nvcc-matcher.json";
    os::replace_file(matcher, embedded("action/nvcc-matcher.json"), os::Durability::cache);
    emit_(github::command("add-matcher", os::display(matcher)));

    try {
      if (inputs_.register_visual_studio) {
        set_visual_studio_registration(provided.toolkit, true, context_.reporter);
      }
    } catch (const Error& error) {
      context_.reporter.warn("not registered with Visual Studio: " + error.summary());
    }
  }

  const ActionInputs& inputs_;
  bool is_jimver_;
  Context& context_;
  const CommandSink& emit_;
  Settings settings_;
  UserRequest user_;
  Decision decision_;
  std::string key_;
};

Path path_in(const std::string& variable) {
  return os::user_path(os::variable(variable).value_or(""));
}

void run_step(const std::string& step, Reporter& reporter, const CommandSink& emit) {
  const bool is_jimver = os::variable("CUDAUP_FLAVOUR") == "jimver";
  const auto raw = parse_raw_inputs(os::variable("CUDAUP_INPUTS").value_or("{}"));
  const auto inputs = ActionInputs::from(is_jimver ? from_jimver(raw, os::is_windows(), reporter) : raw);
  auto context = Context::for_this_process(inputs.network, reporter);
  context.suggested_command = "";
  if (step == "plan") {
    Job(inputs, is_jimver, context, emit).plan();
  } else if (step == "install") {
    Job(inputs, is_jimver, context, emit).install();
  } else if (step == "pack") {
    write_bundle(toolkit_at(path_in("CUDAUP_TOOLKIT")), path_in("CUDAUP_BUNDLE"));
  } else if (step == "discard") {
    os::remove_file(path_in("CUDAUP_BUNDLE"));
  } else if (step == "matrix") {
    const auto jobs = check_matrix(inputs.matrix, inputs.words, context);
    require_rows(jobs, inputs.prune, reporter);
    set_output("matrix", compact(include_json(jobs)));
  } else {
    throw Error(Fault::input, "the actions have no step " + quote(step));
  }
}

}  // namespace

void run_action_step(const std::string& step, Reporter& reporter, const CommandSink& emit) {
  Annotator annotator(reporter);
  try {
    run_step(step, annotator, emit);
  } catch (const Error& error) {
    Strings lines{error.message};
    append(lines, error.causes);
    lines.push_back(error.hint.empty() ? "" : "Fix: " + error.hint);
    emit(github::command(step == "pack" ? "warning" : "error", join(lines, "\n"), "cudaup"));
    throw;
  }
  // The install step meets the plan's warnings again, and each should be shown once.
  for (const auto& warning : step == "plan" ? Strings{} : annotator.warnings()) {
    emit(github::command("warning", warning, "cudaup"));
  }
}

}  // namespace cudaup
