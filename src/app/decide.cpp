#include "app/decide.hpp"

#include <fmt/format.h>

#include "app/environment_sources.hpp"
#include "app/inferred_words.hpp"
#include "app/installed_choice.hpp"
#include "app/lock_rules.hpp"
#include "app/planning.hpp"
#include "app/sources.hpp"
#include "app/this_machine.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "toolkit/damage.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

class Decider {
 public:
  Decider(const UserRequest& user, const Settings& settings, Purpose purpose, InstalledWheel::Check check,
          Context& context)
      : user_(user),
        settings_(settings),
        purpose_(purpose),
        context_(context),
        request_(purpose == Purpose::copy ? user.request : filled_in(user.request, context)) {
    if (purpose != Purpose::copy && !request_.names_a_toolkit()) {
      environment_ = {user, request_};
      environment_.check(check, environment_warnings_);
      request_ = environment_.without_its_own(request_);
    }
  }

  Decision decide() {
    if (must_follow_lock(user_, settings_, context_.reporter)) {
      return from_lock();
    }
    if (request_.names_a_toolkit()) {
      return named_toolkit();
    }
    if (purpose_ == Purpose::copy) {
      return fresh_install();
    }
    if (auto found = settings_.upgrade ? std::nullopt : best_installed(request_, purpose_)) {
      auto completed = wants_completing(*found) ? addition_if_reachable() : std::nullopt;
      return completed ? std::move(*completed) : use(std::move(*found), "it is installed, and satisfies the request");
    }
    require_may_install();
    if (settings_.upgrade) {
      return upgrade();
    }
    if (auto decision = addition()) {
      return std::move(*decision);
    }
    return fresh_install();
  }

 private:
  // A toolkit that was named outright is that toolkit or nothing: it is never replaced by a download.
  Decision named_toolkit() {
    const auto name = spec_text(request_.cuda);
    if (settings_.prefix) {
      throw Error(Fault::input, quote(name) + " and --prefix name two toolkits", "give a version, or drop --prefix");
    }
    if (settings_.upgrade) {
      throw Error(Fault::input, quote(name) + " is one toolkit, which --upgrade cannot move",
                  "give a version, or drop --upgrade");
    }
    const auto toolkit = std::holds_alternative<SystemToolkit>(request_.cuda) ? system_toolkit() : toolkit_called(name);
    require_accepted(user_, toolkit.selection.release);
    if (auto found = match(toolkit, as_for(toolkit, request_), user_, Purpose::activate)) {
      return use(std::move(*found), "it was named");
    }
    auto others = user_.words;
    others.erase("cuda");
    throw Error(Fault::unsatisfiable,
                fmt::format("CUDA {} in {} does not satisfy {}", toolkit.selection.release.text(),
                            os::display(toolkit.root), as_arguments(others)),
                "name a version in place of " + name + ", and cudaup installs one that does");
  }

  static Toolkit system_toolkit() {
    auto foreign = foreign_toolkits();
    if (foreign.empty()) {
      throw Error(Fault::unsatisfiable, "`local` means the system's own toolkit, and none was found",
                  "set CUDA_HOME to it, or name a version to install");
    }
    return std::move(foreign.front());
  }

  [[nodiscard]] Toolkit toolkit_called(const std::string& name) const {
    auto toolkit = toolkit_named(require_home(context_.home), name);
    if (!toolkit) {
      throw Error(Fault::unsatisfiable, "no toolkit is called " + quote(name), "`cudaup list` shows them");
    }
    return std::move(*toolkit);
  }

  // A toolkit that was pointed at is for whichever platform it is for, unless the request says otherwise.
  [[nodiscard]] Request as_for(const Toolkit& toolkit, Request request) const {
    if (!user_.names("platform") && board_named(request.platform) == nullptr) {
      request.platform = toolkit.selection.platform;
    }
    return request;
  }

  Decision from_lock() {
    const auto& locked = locked_selection(user_, request_.platform);
    if (!user_.is_from(Layer::flags, "host-compiler") && !user_.is_from(Layer::flags, "target")) {
      request_ = request_.on(request_.platform);  // One lock serves Linux and Windows alike.
    }
    request_.locked_compiler = user_.lock.value().compiler_for(locked.platform);
    const auto why = os::display(user_.lock_path()) + " holds this release";
    auto plan = plan_within(request_, locked);
    if (!plan) {
      require_locked_release_fits(request_, locked, user_, settings_);
    }
    if (plan) {
      environment_.supply(plan->selection);
    }
    if (auto found = purpose_ == Purpose::copy ? std::nullopt : installed_for_lock(locked, plan)) {
      return use(std::move(*found), why);
    }
    require_may_install();
    auto destination = usual_destination();
    destination.vouched_by = Standing::Voucher::lock;
    if (!plan) {
      plan = extend_lock(request_, locked, user_, context_);
      // Only this project can tell these additions from what another project's lock might claim.
      destination.folder = os::display(settings_.workspace.value_or(user_.project.value().folder));
    }
    return install(std::move(*plan), destination, why);
  }

  // `plan` is empty where the request wants more than the lock holds.
  std::optional<Match> installed_for_lock(const Selection& locked, const std::optional<Plan>& plan) {
    for (const auto& toolkit : trees_for_lock(locked, plan)) {
      if (plan && toolkit.selection.covers(plan->selection)) {
        return Match{toolkit, *plan};
      }
      if (auto found = !plan && locked.can_take(toolkit.selection)
                           ? with_environment(match(toolkit, request_, user_, purpose_))
                           : std::nullopt) {
        return found;
      }
    }
    return std::nullopt;
  }

  std::vector<Toolkit> trees_for_lock(const Selection& locked, const std::optional<Plan>& plan) {
    if (settings_.prefix || !context_.home) {
      const auto toolkit = at_prefix();
      return toolkit ? std::vector{*toolkit} : std::vector<Toolkit>{};
    }
    if (const auto own =
            plan ? open_if_sound(context_.home->toolkits() / keyed_tree_name(plan->selection)) : std::nullopt) {
      return {*own};
    }
    auto trees = toolkits_within(*context_.home, VersionRange::of(locked.release));
    std::erase_if(trees, [&](const Toolkit& tree) {
      const auto& folder = tree.standing.folder;
      return tree.name != keyed_tree_name(locked) && (folder.empty() || !os::is_within(context_.folder, folder));
    });
    return trees;
  }

  // A tree in the home serves only if it takes from the environment all that it could, and takes nothing from another.
  [[nodiscard]] std::optional<Match> with_environment(std::optional<Match> found) const {
    if (!found) {
      return found;
    }
    environment_.supply(found->plan.selection);
    const auto& tree = found->toolkit.selection;
    return tree.covers(found->plan.selection) && (settings_.prefix || environment_.accounts_for(tree)) ? found
                                                                                                       : std::nullopt;
  }

  // An install replaces a damaged receipt; any other command names the damage.
  [[nodiscard]] std::optional<Toolkit> at_prefix() const {
    if (!settings_.prefix) {
      return std::nullopt;
    }
    auto toolkit = may_install() ? open_if_sound(*settings_.prefix) : Toolkit::open(*settings_.prefix);
    if (toolkit && may_install()) {
      take_out_stale(toolkit->selection);
    }
    return toolkit;
  }

  std::optional<Match> best_installed(const Request& request, Purpose purpose) {
    if (settings_.prefix) {
      const auto toolkit = at_prefix();
      if (!toolkit) {
        return std::nullopt;
      }
      auto found = match(*toolkit, purpose == Purpose::install ? request : as_for(*toolkit, request), user_,
                         may_install() ? purpose : Purpose::activate);
      return with_environment(std::move(found));
    }
    std::vector<Match> matches;
    for (auto& found : installed_matches(request, user_, purpose, context_)) {
      if (auto serving = with_environment(std::move(found))) {
        matches.push_back(std::move(*serving));
      }
    }
    if (matches.empty()) {
      return std::nullopt;
    }
    const auto is_another_release = [&](const Match& other) {
      return other.plan.selection.release != matches.front().plan.selection.release;
    };
    // To use a toolkit, the machine is asked only where there is a choice. To install, it must be suited.
    if (user_.narrows_release() || (purpose != Purpose::install && std::ranges::none_of(matches, is_another_release))) {
      return std::move(matches.front());
    }
    const auto here =
        narrowed_to_machine(request, purpose == Purpose::install ? probe_driver() : context_.known_driver(), context_);
    for (const auto& candidate : matches) {
      if (auto suited = with_environment(match(candidate.toolkit, here, user_, purpose));
          suited && !suited->plan.doubtful) {
        return suited;
      }
    }
    return purpose == Purpose::install ? std::nullopt : std::optional(std::move(matches.front()));
  }

  // A group that a partial mirror left incomplete. `run` does not ask again for what the user has been told of.
  [[nodiscard]] bool wants_completing(const Match& found) const {
    const auto is_news = [&](const std::string& name) {
      return purpose_ == Purpose::install || !contains(found.toolkit.selection.left_out, name);
    };
    return may_install() && !found.toolkit.is_adopted && std::ranges::any_of(found.plan.selection.left_out, is_news);
  }

  std::optional<Decision> addition_if_reachable() {
    try {
      auto decision = addition();
      return decision && choice_of(*decision).plan.is_complete() ? std::move(decision) : std::nullopt;
    } catch (const Error& error) {
      if (error.fault != Fault::network) {
        throw;
      }
      context_.reporter.debug("not completed: " + error.summary());
      return std::nullopt;
    }
  }

  // The toolkit of ours that the request would mean if it named no components.
  std::optional<Match> installed_release() {
    auto request = request_;
    request.components.clear();
    request.target.clear();
    request.compat = false;
    request.forbids_wheels = false;
    return best_installed(request, Purpose::install);
  }

  // Adding a component keeps the release and the libraries that are installed, where they fit.
  std::optional<Decision> addition() {
    const auto base = installed_release();
    if (!base || base->plan.doubtful) {
      return std::nullopt;
    }
    const auto& installed = base->toolkit;
    auto request = user_.narrows_release() || settings_.prefix
                       ? request_
                       : narrowed_to_machine(request_, probe_driver(), context_);
    request = request.at(installed.selection.release);
    request.kept_labels = installed.selection.library_labels();
    auto plan = resolve_one(request, context_, Suggest::nothing).plan;
    if (!plan || plan->doubtful) {
      return std::nullopt;
    }
    // A site's toolkit cannot grow, so the user gets all of it, from the site's store, with what it lacks.
    if (installed.is_sites && installed.selection.can_take(plan->selection)) {
      plan->selection.add(installed.selection);
    }
    auto destination = usual_destination();
    const bool is_its_own =
        installed.standing.vouched_by == Standing::Voucher::bundle || !installed.standing.folder.empty();
    if (is_its_own && !installed.is_sites &&
        installed.selection.uses_an_environment() == !environment_.folder().empty()) {
      destination.joins = installed.name;
    }
    return install(std::move(*plan), destination, "this release is installed, and gains what it lacks");
  }

  Decision upgrade() {
    context_.loader().distrust_listings();
    const auto earlier = installed_release();
    auto [plan, passed_over] = resolve_afresh();
    auto destination = usual_destination();
    if (earlier) {
      carry_over(earlier->toolkit.selection, request_, plan.value(), context_);
      destination.replaces = earlier->toolkit.name;
    }
    return install(std::move(plan.value()), destination, why_this_release(), std::move(passed_over));
  }

  Decision fresh_install() {
    auto [plan, passed_over] = resolve_afresh();
    return install(std::move(plan.value()), usual_destination(), why_this_release(), std::move(passed_over));
  }

  [[nodiscard]] bool machine_narrows() const { return !user_.narrows_release() && purpose_ != Purpose::copy; }

  Search resolve_afresh() {
    auto result = machine_narrows() ? resolve_for_this_machine(request_, context_) : resolve_one(request_, context_);
    if (result.conflict) {
      throw conflict_error(*result.conflict, user_, request_, context_);
    }
    if (pins_the_toolkit(request_)) {
      require_complete(result.plan.value());  // The built-in data cannot tell which release that is.
    }
    return {std::move(result.plan), std::move(result.passed_over)};
  }

  [[nodiscard]] std::string why_this_release() const {
    return fmt::format("it is the {} release that {}", request_.oldest ? "oldest" : "newest",
                       machine_narrows() ? "suits this machine" : "fits the request");
  }

  // `run --prefix` with no version means the toolkit that is there.
  [[nodiscard]] bool may_install() const {
    const bool only_points_at_prefix = settings_.prefix && !user_.names("cuda") && !settings_.locked;
    return purpose_ != Purpose::activate && !(purpose_ == Purpose::run && only_points_at_prefix);
  }

  void require_may_install() const {
    if (may_install()) {
      return;
    }
    const auto& prefix = settings_.prefix;
    const auto wanted = settings_.locked ? os::display(user_.lock_path()) : as_arguments(user_.words);
    Strings command{"cudaup install", as_arguments(user_.words_from(Layer::flags)),
                    prefix ? "--prefix " + shell_word(os::display(*prefix)) : ""};
    std::erase(command, "");
    throw Error(settings_.locked && at_prefix() ? Fault::input : Fault::unsatisfiable,
                fmt::format("no toolkit {}{}", prefix ? "in " + os::display(*prefix) : "is installed",
                            wanted.empty() ? "" : " that satisfies " + wanted),
                "install it: " + join(command, " "))
        .with(Detail::not_installed);
  }

  [[nodiscard]] Destination usual_destination() const {
    return {.prefix = settings_.prefix,
            .fills_store = settings_.fills_store,
            .folder = settings_.workspace ? os::display(*settings_.workspace) : "",
            .is_writable = settings_.workspace.has_value()};
  }

  // An install looks at every file. The others, which must not be felt, look at one.
  Decision use(Match found, const std::string& why) {
    auto& toolkit = found.toolkit;
    const bool is_present =
        toolkit.is_adopted || (purpose_ == Purpose::install ? find_missing(toolkit).empty() : seems_present(toolkit));
    if (is_present) {
      return UseInstalled{{request_, std::move(found.plan), why}, std::move(toolkit)};
    }
    if (purpose_ == Purpose::activate) {
      const auto which = settings_.prefix ? "--prefix " + shell_word(os::display(toolkit.root)) : toolkit.name;
      throw Error(Fault::integrity, "files of the toolkit in " + os::display(toolkit.root) + " are missing",
                  "restore them: cudaup verify --repair " + which);
    }
    auto destination = usual_destination();
    destination.joins = toolkit.name;
    destination.vouched_by = Standing::Voucher::unknown;  // Restoring files says nothing new of its archives.
    return Install{
        {request_, std::move(found.plan), "it is installed, but files are missing"}, destination, toolkit.root};
  }

  Decision install(Plan plan, Destination destination, const std::string& why,
                   std::vector<PassedOver> passed_over = {}) {
    environment_.supply(plan.selection);
    append(plan.warnings, environment_warnings_);
    if (plan.selection.uses_an_environment() && destination.folder.empty() &&
        destination.vouched_by != Standing::Voucher::lock) {
      destination.folder = environment_.folder();
    }
    const bool has_a_place = purpose_ != Purpose::copy && (destination.prefix || context_.home);
    const auto root_now = [&] {
      return has_a_place ? root_for(plan.selection, destination, context_.home, native_platform()) : Path();
    };
    const auto homes = has_a_place && context_.home ? context_.home->with_sites() : std::vector<Home>{};
    const auto stored = map_to(homes, [](const Home& home) { return Store(home.store(), true); });
    auto root = root_now();
    auto there = has_a_place ? open_if_sound(root) : std::nullopt;
    if (there) {
      take_out_stale(there->selection);
    }
    choose_sources(plan.selection, there ? &there->selection : nullptr, stored, context_);
    if (const auto keyed_by_sources = root_now(); keyed_by_sources != root) {
      root = keyed_by_sources;
      there = open_if_sound(root);
    }
    // Resolving afresh can end at what is there already.
    if (there && there->selection.covers(plan.selection) &&
        std::ranges::includes(there->selection.left_out, plan.selection.left_out) &&
        there->standing == standing_after(there, there->selection, destination, context_.home)) {
      return use({std::move(*there), std::move(plan)}, why);
    }
    const auto size = download_size(plan.selection, there ? &there->selection : nullptr, stored);
    return Install{{request_, std::move(plan), why, size}, destination, root, std::move(passed_over)};
  }

  const UserRequest& user_;
  const Settings& settings_;
  Purpose purpose_;
  Context& context_;
  Request request_;
  EnvironmentSources environment_;
  Strings environment_warnings_;
};

// An environment's wheels are only read through where a tree is about to link to them.
Decision decide_with_checks(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context) {
  auto decision = Decider(user, settings, purpose, InstalledWheel::Check::sizes, context).decide();
  const auto* install = std::get_if<Install>(&decision);
  const bool will_link = install != nullptr && install->plan.selection.uses_an_environment();
  return will_link ? Decider(user, settings, purpose, InstalledWheel::Check::digests, context).decide() : decision;
}

// Environments drift into mixtures that no release has, so the versions that only hint at one are given up in turn.
Decision decide_by_hints(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context) {
  try {
    return decide_with_checks(user, settings, purpose, context);
  } catch (const Error& error) {
    auto looser = user;
    auto& components = looser.request.components;
    const auto hint = std::ranges::find_if(
        components, [](const ComponentRequest& one) { return one.pin_is_a_hint && one.name != "cuda_cudart"; });
    const auto last =
        hint != components.end() ? hint : std::ranges::find_if(components, &ComponentRequest::pin_is_a_hint);
    if (error.fault != Fault::unsatisfiable || last == components.end()) {
      throw;
    }
    const auto warning = fmt::format("no release that can be had has {} {}", last->typed, last->pin.text());
    last->pin = {};
    last->pin_is_a_hint = false;
    auto decision = decide_by_hints(looser, settings, purpose, context);
    if (auto* install = std::get_if<Install>(&decision)) {
      install->plan.warnings.push_back(warning);
    }
    return decision;
  }
}

}  // namespace

Decision decide(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context) {
  if (settings.prefix && !settings.fills_store) {
    context.leave_no_cache_behind();
  }
  auto decision = decide_by_hints(user, settings, purpose, context);
  const auto& choice = choice_of(decision);
  context.reporter.debug(fmt::format("CUDA {}, as {}", choice.plan.selection.release.text(), choice.why));
  return decision;
}

const Choice& choice_of(const Decision& decision) {
  return std::visit([](const Choice& choice) -> const Choice& { return choice; }, decision);
}

}  // namespace cudaup
