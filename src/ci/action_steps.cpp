#include "ci/action_steps.hpp"

#include <fmt/format.h>

#include <mutex>

#include "base/embedded.hpp"
#include "bundle/writer.hpp"
#include "choose/planning.hpp"
#include "ci/earlier_use.hpp"
#include "ci/github.hpp"
#include "ci/jimver.hpp"
#include "ci/windows_job.hpp"
#include "host/machine.hpp"
#include "host/visual_studio.hpp"
#include "jobs/activating.hpp"
#include "jobs/bundling.hpp"
#include "jobs/upkeep.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "source/supplier.hpp"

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
      "### CUDA {} for {}\n\n{} in {:.1f} s; {} on disk.\n\n| component | version | download |\n|---|---|--:|\n",
      selection.release.text(), selection.platform, was_cached ? "Restored from the cache" : "Installed", seconds,
      human_bytes(provided.toolkit.size));
  for (const auto& component : selection.components) {
    text += fmt::format("| {} | {} | {} |\n", github::cell(component.name), github::cell(component.version),
                        human_bytes(download_size(pieces_of(component))));
  }
  return text + (provided.plan.code.empty() ? "\n" : "\nArchitectures: " + cmake_list(provided.plan.code) + "\n\n");
}

Path scratch_folder() {
  return os::absolute(os::variable("RUNNER_TEMP").value_or(fs::temp_directory_path().string())) / "cudaup";
}

// Both `plan` and `install` work it out; the second time the manifests are cached.
class Job {
 public:
  Job(const ActionInputs& inputs, bool is_jimver, Context& context, const CommandSink& emit)
      : earlier_(os::variable("RUNNER_TEMP") ? EarlierUse::continued_by(inputs, note(), context) : std::nullopt),
        inputs_(inputs),
        is_jimver_(is_jimver),
        context_(context),
        emit_(emit),
        settings_(settings_for_job()),
        user_(request_for_job()),
        decision_(decide(user_, settings_, Purpose::install, context)) {
    const auto& selection = choice_of(decision_).plan.selection;
    const auto prefix = settings_.prefix ? os::display(*settings_.prefix) : "";
    key_ = fmt::format("cudaup-{}-{}-{}-{}", stored_format, selection.platform, selection.release.text(),
                       fingerprint(selection.key() + prefix));
  }

  void plan() {
    rehearse(decision_, settings_, context_);
    const auto spec = value_of(user_.flags, "cuda");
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
    if (!toolkit.is_adopted) {
      EarlierUse{user_.flags, settings_.prefix, toolkit}.write(note());
    }
    set_output("release", toolkit.selection.release.text());
    set_output("path", os::display(toolkit.root));
    set_output("architectures", cmake_list(provided.plan.code));
    set_output("cache-hit", cached ? "true" : "false");
    set_output("save",
               may_save && toolkit.selection.key() == choice_of(decision_).plan.selection.key() ? "true" : "false");
    github::append("GITHUB_STEP_SUMMARY", summary(provided, cached.has_value(), took.count()));
  }

 private:
  static Path note() { return scratch_folder() / "last-use.json"; }

  [[nodiscard]] Settings settings_for_job() const {
    auto settings = inputs_.settings;
    settings.workspace = context_.folder;
    if (earlier_) {
      settings.prefix = earlier_->prefix;
      settings.earlier_tree = earlier_->toolkit.root;
    }
    return settings;
  }

  [[nodiscard]] UserRequest request_for_job() const {
    auto given = Layer::from(inputs_.words, {Rank::flags, "the action's inputs"});
    // Jimver installs each library's -dev package, which holds its static form.
    for (auto& component : is_jimver_ ? std::span(given.request.components) : std::span<ComponentRequest>()) {
      component.static_libraries = std::max(component.static_libraries, StaticLibraries::where_published);
    }
    return read_request(earlier_ ? earlier_->carried_into(given) : given, {Rank::project, settings_.prefix.has_value()},
                        context_);
  }

  // A tree that already holds something would make the bundle differ from its key. One that links into a Python
  // environment has no bundle.
  [[nodiscard]] bool uses_cache() const {
    const auto* install = std::get_if<Install>(&decision_);
    if (install == nullptr || os::status(Toolkit::receipt_file(install->root)) ||
        install->plan.selection.uses_an_environment()) {
      return false;
    }
    return inputs_.cache == CacheUse::always ||
           (inputs_.cache == CacheUse::where_it_pays && install->download_size > 0 &&
            caching_pays(install->plan.selection, os::core_count()));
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
    const bool builds_on_windows = os::is_windows() && provided.toolkit.selection.find("cuda_nvcc") != nullptr &&
                                   runs_here(provided.toolkit.selection.platform);
    if (builds_on_windows && inputs_.register_visual_studio && !provided.toolkit.is_adopted) {
      register_for_job(provided.toolkit, context_);
    }
    github::Files files;
    if (is_jimver_) {
      warn_of_default_compiler(provided);
      files = github::activation_files(
          as_jimver_activates(cudaup::activate(provided.toolkit, provided.plan, {.library_path = true})),
          os::environment(), github::Note::none);
    } else {
      auto activation = activation_for(provided, Scope::cuda_work, context_);
      if (builds_on_windows && provided.plan.target.empty()) {
        add_developer_environment(provided, activation, context_);
      }
      files = github::activation_files(activation, os::environment());
      const auto matcher = scratch_folder() / "nvcc-matcher.json";
      os::replace_file(matcher, embedded("action/nvcc-matcher.json"), os::Durability::cache);
      emit_(github::command("add-matcher", os::display(matcher)));
    }
    github::append("GITHUB_ENV", files.env);
    github::append("GITHUB_PATH", files.path);
  }

  // Jimver's action chooses no compiler, so neither does its flavour.
  void warn_of_default_compiler(const Provided& provided) const {
    const auto choice = compiler_for(provided, context_);
    if (!choice.problem.empty()) {
      context_.reporter.warn(choice.problem + "; " + choice.advice);
    } else if (choice.compiler && choice.differs_from_cxx && !context_.compilers().has_users_choice()) {
      context_.reporter.warn("this CUDA does not work with the default compiler; " +
                             (os::is_windows() ? toolset_advice(*choice.compiler)
                                               : "set CUDAHOSTCXX to " + os::display(choice.compiler->path)));
    }
  }

  std::optional<EarlierUse> earlier_;
  ActionInputs inputs_;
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

// A hosted Windows runner's usual home is on its slow drive. A self-hosted one's keeps toolkits between jobs.
std::optional<Home> home_on_the_fast_drive() {
  const bool is_hosted = os::variable("RUNNER_TEMP") && os::variable("RUNNER_ENVIRONMENT") != "self-hosted";
  return os::is_windows() && is_hosted && !os::variable("CUDAUP_HOME")
             ? std::optional(Home::at(scratch_folder() / "home"))
             : std::nullopt;
}

void pack(CacheUse use, Reporter& reporter) {
  const auto bundle = path_in("CUDAUP_BUNDLE");
  write_bundle(toolkit_at(path_in("CUDAUP_TOOLKIT")), bundle);
  const auto size = fs::file_size(bundle);
  const bool fits = use == CacheUse::always || size <= largest_cache_entry;
  if (!fits) {
    os::remove_file(bundle);
    reporter.info(
        fmt::format("not cached, as it would take {}; `cache: true` caches it all the same", human_bytes(size)));
  }
  set_output("packed", fits ? "true" : "false");
}

void run_step(const std::string& step, Reporter& reporter, const CommandSink& emit) {
  const bool is_jimver = os::variable("CUDAUP_FLAVOUR") == "jimver";
  const auto raw =
      with_paths_of_container(parse_raw_inputs(os::variable("CUDAUP_INPUTS").value_or("{}")), os::environment());
  const auto inputs = ActionInputs::from(is_jimver ? from_jimver(raw, os::is_windows(), reporter) : raw);
  const auto faster_home = home_on_the_fast_drive();
  Context context(faster_home ? faster_home : Home::find(), fs::current_path(), inputs.network, reporter);
  context.suggested_command = "";
  if (faster_home && step == "install" && !is_jimver) {
    github::append("GITHUB_ENV", github::entry("CUDAUP_HOME", os::display(faster_home->root())));
  }

  if (step == "plan") {
    Job(inputs, is_jimver, context, emit).plan();
  } else if (step == "install") {
    Job(inputs, is_jimver, context, emit).install();
  } else if (step == "pack") {
    pack(inputs.cache, reporter);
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
