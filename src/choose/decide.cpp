#include "choose/decide.hpp"

#include <fmt/format.h>

#include "catalog/releases.hpp"
#include "choose/installed_choice.hpp"
#include "choose/lock_rules.hpp"
#include "choose/named_toolkits.hpp"
#include "choose/planning.hpp"
#include "choose/program_fit.hpp"
#include "choose/source_choice.hpp"
#include "choose/this_machine.hpp"
#include "choose/tree_choice.hpp"
#include "host/machine.hpp"
#include "os/filesystem.hpp"
#include "request/inferred_layer.hpp"
#include "resolve/request_text.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/pending.hpp"

namespace cudaup {
namespace {

// A bound that no release meets, as for sm_30, does not count.
bool misses_a_bound(const Request& request, const Version& release) {
  return std::ranges::any_of(request.bounds, [&](const ReleaseBound& bound) {
    const auto meets_it = [&](const auto& row) {
      return bound.releases.holds(row.since) && request.releases().holds(row.since);
    };
    return !bound.releases.holds(release) && std::ranges::any_of(release_facts().releases, meets_it);
  });
}

class Decider {
 public:
  Decider(const Situation& situation, Context& context)
      : situation_(situation),
        user_(situation.user),
        settings_(situation.settings),
        purpose_(situation.purpose),
        request_(situation.request),
        context_(context) {}

  Decision decide() {
    if (situation_.locked != nullptr) {
      return from_lock(*situation_.locked);
    }
    if (request_.names_a_toolkit()) {
      return named_toolkit();
    }
    if (!is_for_this_machine(purpose_)) {
      return fresh_install();
    }
    if (auto kept = toolkit_of_build_folder()) {
      return std::move(*kept);
    }
    if (auto found = settings_.upgrade ? std::nullopt : serving_tree()) {
      auto completed = wants_completing(*found) ? completion_if_reachable(found->toolkit) : std::nullopt;
      return completed ? std::move(*completed) : use(std::move(*found), "it is installed, and satisfies the request");
    }
    require_may_install();
    if (settings_.upgrade) {
      return upgrade();
    }
    const auto base = installed_release();
    auto plan = base ? plan_beside(*base) : std::nullopt;
    return base && plan ? install(std::move(*plan), &*base, "this release is installed, and gains what it lacks")
                        : fresh_install();
  }

 private:
  // A toolkit that was named outright is that toolkit or nothing: it is never replaced by a download.
  Decision named_toolkit() {
    const auto name = spec_text(request_.cuda);
    if (settings_.prefix) {
      throw Error(Fault::input, quote(name) + " and --prefix name two toolkits", "give a version, or drop --prefix");
    }
    if (settings_.upgrade) {
      throw Error(Fault::input, quote(name) + " names one toolkit, which cannot be upgraded",
                  "give a version, or drop --upgrade");
    }
    const auto toolkit = toolkit_meant_by(request_.cuda, context_.home);
    require_accepted(request_, toolkit.selection.release);
    if (auto found = match_as_it_is(toolkit)) {
      return use(std::move(*found), "it was named");
    }
    auto others = user_.words;
    others.erase("cuda");
    throw Error(Fault::unsatisfiable,
                fmt::format("CUDA {} in {} does not satisfy {}", toolkit.selection.release.text(),
                            os::display(toolkit.root), as_arguments(others)),
                "name a version in place of " + name + ", and cudaup installs one that does");
  }

  // A toolkit that was pointed at is for whichever platform it is for, and all of it is meant, unless the request says
  // otherwise.
  [[nodiscard]] std::optional<Match> match_as_it_is(const Toolkit& toolkit) const {
    auto request = request_;
    if (!user_.names(WordId::platform) && board_named(request.platform) == nullptr) {
      request.platform = toolkit.selection.platform;
    }
    if (!user_.names_components()) {
      request.components.clear();
    }
    auto plan = plan_within_fixed(request, toolkit.selection);
    if (plan && !user_.names_components()) {
      plan->selection = toolkit.selection;
    }

    return plan ? match_plan(toolkit, std::move(*plan), situation_) : std::nullopt;
  }

  Decision from_lock(const Selection& locked) {
    const auto why = os::display(user_.lock_path()) + " holds this release";
    auto plan = plan_within(request_, locked);
    if (!plan) {
      require_locked_release_fits(request_, locked, user_, settings_);
    }
    if (auto found = is_for_this_machine(purpose_) && !situation_.earlier ? locked_tree(locked, plan) : std::nullopt) {
      return use(std::move(*found), why);
    }
    require_may_install();
    context_.servers().set_patience(Servers::Patience::for_indexes);
    return install(plan ? std::move(*plan) : extend_lock(request_, locked, user_, context_), nullptr, why);
  }

  // `plan` is empty where the request wants more than the lock holds.
  std::optional<Match> locked_tree(const Selection& locked, const std::optional<Plan>& plan) {
    const auto match_one = [&](const Toolkit& tree) {
      return plan ? match_locked(tree, *plan) : match(tree, request_, situation_);
    };
    // The usual tree first, so that `env` and `run` do not read every other project's receipt.
    if (context_.home && std::holds_alternative<LockedProject>(situation_.owner)) {
      const auto own =
          open_if_sound(context_.home->toolkits() / usual_tree_name(locked, situation_.owner, native_platform()));
      if (auto found = own && own->owner == situation_.owner ? match_one(*own) : std::nullopt) {
        return found;
      }
    }
    for (const auto& tree : trees_for(situation_, VersionRange::of(locked.release), context_)) {
      if (auto found = match_one(tree)) {
        return found;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Match> match_locked(const Toolkit& tree, Plan plan) const {
    std::erase_if(plan.selection.components, [&](const Component& one) {
      return one.demand == Component::Demand::incidental && contains(tree.selection.too_costly, one.name);
    });
    situation_.environment.supply(plan.selection);
    return match_plan(tree, std::move(plan), situation_);
  }

  // A build folder cannot change its toolkit, so that one goes first wherever the request allows it.
  std::optional<Decision> toolkit_of_build_folder() {
    if (!user_.configured_toolkit || settings_.upgrade || settings_.prefix) {
      return std::nullopt;
    }
    const auto trees = trees_for(situation_, request_.releases(), context_);
    const auto* tree = find_first(trees, [&](const Toolkit& one) {
      std::error_code absent;
      return fs::equivalent(one.root, *user_.configured_toolkit, absent);
    });
    const std::string why = "the build folder was configured with it";
    if (auto found = tree != nullptr ? match(*tree, request_, situation_) : std::nullopt) {
      return use(std::move(*found), why);
    }
    auto plan = tree != nullptr && may_grow(*tree, situation_) ? plan_beside(*tree) : std::nullopt;
    return plan ? std::optional(install(std::move(*plan), tree, why)) : std::nullopt;
  }

  std::optional<Match> serving_tree() {
    if (situation_.earlier) {
      return std::nullopt;
    }
    if (settings_.prefix && !situation_.may_install()) {
      const auto toolkit = Toolkit::open(*settings_.prefix);
      return toolkit ? match_as_it_is(*toolkit) : std::nullopt;
    }
    auto found = best_installed(request_, Among::serving);
    if (found || purpose_ != Purpose::activate || user_.names_components()) {
      return found;
    }
    // The default components were not asked for, so a toolkit that lacks them serves with what it has.
    found = best_installed(for_any_components(), Among::serving);
    if (found) {
      found->plan.selection = found->toolkit.selection;
    }
    return found;
  }

  [[nodiscard]] Request for_any_components() const {
    auto request = request_;
    request.components.clear();
    return request;
  }

  std::optional<Match> best_installed(const Request& request, Among among) {
    auto matches = installed_matches(request, among, situation_, context_);
    // An installed release that the build files speak against serves only once a fresh choice has ended there.
    const auto is_spoken_against = [&](const Match& one) {
      return misses_a_bound(request, one.plan.selection.release);
    };
    const auto* exact = request.releases().single();
    const bool has_a_choice = (exact == nullptr || exact->size() < 2) && !settings_.prefix;
    if (has_a_choice && (purpose_ != Purpose::activate || !std::ranges::all_of(matches, is_spoken_against))) {
      std::erase_if(matches, is_spoken_against);
    }
    if (matches.empty()) {
      return std::nullopt;
    }
    const auto is_another_release = [&](const Match& other) {
      return other.plan.selection.release != matches.front().plan.selection.release;
    };
    // To use a toolkit, the machine is asked only where there is a choice. To install, it must be suited.
    const bool must_suit = purpose_ == Purpose::install || among == Among::lending;
    if (user_.narrows_release() || settings_.prefix ||
        (!must_suit && std::ranges::none_of(matches, is_another_release))) {
      return std::move(matches.front());
    }
    const auto here = narrowed_to_machine(request, must_suit ? probe_driver() : context_.known_driver(), context_);
    for (const auto& [toolkit, plan] : matches) {
      if (const auto suited = plan_within_fixed(here, toolkit.selection); suited && !suited->doubtful) {
        return among == Among::serving ? match(toolkit, here, situation_) : Match{toolkit, *suited};
      }
    }
    return must_suit ? std::nullopt : std::optional(std::move(matches.front()));
  }

  // A toolkit that a partial mirror or a silent index left incomplete. `run` does not ask again for what the user has
  // been told of.
  [[nodiscard]] bool wants_completing(const Match& found) const {
    const auto& told = found.toolkit.selection.left_out;
    const auto is_news = [&](const std::string& name) { return purpose_ == Purpose::install || !contains(told, name); };
    const auto is_missed_extra = [&](const ComponentRequest& one) {
      return purpose_ == Purpose::install && one.presence == ComponentRequest::Presence::incidental &&
             contains(told, one.name);
    };
    return situation_.may_install() && !found.toolkit.is_adopted &&
           (std::ranges::any_of(found.plan.selection.left_out, is_news) ||
            std::ranges::any_of(request_.components, is_missed_extra));
  }

  std::optional<Decision> completion_if_reachable(const Toolkit& toolkit) {
    try {
      auto plan = plan_beside(toolkit);
      return plan && plan->is_complete()
                 ? std::optional(install(std::move(*plan), &toolkit, "it is installed, and gains what it lacks"))
                 : std::nullopt;
    } catch (const Error& error) {
      if (error.fault != Fault::network) {
        throw;
      }
      context_.reporter.debug("not completed: " + error.summary());
      return std::nullopt;
    }
  }

  // The toolkit of ours that the request would mean if it named no components.
  std::optional<Toolkit> installed_release() {
    if (situation_.earlier) {
      return situation_.earlier;
    }
    auto request = for_any_components();
    request.target.clear();
    request.compat = false;
    auto found = best_installed(request, Among::lending);
    return found && (settings_.upgrade || !found->plan.doubtful) ? std::optional(std::move(found->toolkit))
                                                                 : std::nullopt;
  }

  // The plan that keeps an installed toolkit's release and library versions, where they fit.
  std::optional<Plan> plan_beside(const Toolkit& installed) {
    auto request = user_.narrows_release() || settings_.prefix
                       ? request_
                       : narrowed_to_machine(request_, probe_driver(), context_);
    request = request.at(installed.selection.release);
    for (const auto& component : installed.selection.components) {
      if (component.manifest.product != toolkit_product && component.source<Environment>() == nullptr) {
        request.kept_labels.emplace(component.manifest.product, component.manifest.label);
      }
    }
    auto plan = resolve_one(request, context_, Suggest::nothing).plan;
    const bool is_its_own = settings_.prefix || installed.owner == situation_.owner;
    return plan && !plan->doubtful && (is_its_own || plan->missed_preferences == 0) ? plan : std::nullopt;
  }

  Decision upgrade() {
    context_.loader().distrust_listings();
    auto earlier = installed_release();
    if (earlier && !settings_.prefix && earlier->owner != situation_.owner && !may_grow(*earlier, situation_)) {
      earlier.reset();
    }
    auto [plan, passed_over] = resolve_afresh();
    if (earlier) {
      carry_over(earlier->selection, request_, plan.value(), context_);
    }
    return install(std::move(plan.value()), nullptr, why_this_release(), std::move(passed_over),
                   earlier ? earlier->name : "");
  }

  Decision fresh_install() {
    auto [plan, passed_over] = resolve_afresh();
    return install(std::move(plan.value()), nullptr, why_this_release(), std::move(passed_over));
  }

  [[nodiscard]] bool machine_narrows() const { return !user_.narrows_release() && is_for_this_machine(purpose_); }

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

  void require_may_install() {
    if (situation_.may_install()) {
      return;
    }
    const auto& prefix = settings_.prefix;
    const auto wanted = settings_.locked ? os::display(user_.lock_path()) : as_arguments(user_.words);
    Strings command{"cudaup install", as_arguments(user_.flags),
                    prefix ? "--prefix " + shell_word(os::display(*prefix)) : ""};
    std::erase(command, "");
    Error error(settings_.locked && prefix && Toolkit::open(*prefix) ? Fault::input : Fault::unsatisfiable,
                fmt::format("no toolkit {}{}", prefix ? "in " + os::display(*prefix) : "is installed",
                            wanted.empty() ? "" : " that satisfies " + wanted),
                "install it: " + join(command, " "));
    if (!prefix && !request_.link_only && context_.home &&
        has_link_only_tree(*context_.home, request_.releases(), situation_.owner)) {
      error.causes.emplace_back("one with link stubs is installed, but it serves only requests that say --link-only");
    }
    throw error.with(Detail::not_installed);
  }

  // `install` looks for every file. `env` and `run` must start fast, so they check only nvcc and version.json.
  Decision use(Match found, const std::string& why) {
    auto& toolkit = found.toolkit;
    append(found.plan.warnings, user_.notes);
    const bool is_present =
        toolkit.is_adopted || (purpose_ == Purpose::install ? find_missing(toolkit).empty() : seems_present(toolkit));
    if (is_present) {
      return UseInstalled{{situation_.asked, std::move(found.plan), why}, std::move(toolkit)};
    }
    if (purpose_ == Purpose::activate) {
      const auto which = settings_.prefix ? "--prefix " + shell_word(os::display(toolkit.root)) : toolkit.name;
      throw Error(Fault::integrity, "files of the toolkit in " + os::display(toolkit.root) + " are missing",
                  "restore them: cudaup verify --repair " + which);
    }
    const auto size = bytes_to_fetch(found.plan.selection, &toolkit);
    return Install{{situation_.asked, std::move(found.plan), "it is installed, but files are missing", size},
                   {settings_.prefix ? situation_.owner : toolkit.owner, toolkit.name},
                   toolkit.root,
                   {},
                   situation_.locked != nullptr};
  }

  [[nodiscard]] std::vector<Store> stores() const {
    return is_for_this_machine(purpose_) && context_.home ? context_.home->stores() : std::vector<Store>{};
  }

  [[nodiscard]] std::uint64_t bytes_to_fetch(const Selection& wanted, const Toolkit* tree) const {
    auto pieces = pieces_to_add(wanted, tree != nullptr ? &tree->selection : nullptr);
    if (tree != nullptr) {
      append(pieces, pieces_to_restore(find_missing(*tree), tree->selection));
    }
    std::erase_if(pieces, [all = stores()](const Piece& piece) { return is_stored_intact(piece, all); });
    return download_size(pieces);
  }

  // `base` is the installed toolkit whose release the plan keeps, if any.
  Decision install(Plan plan, const Toolkit* base, const std::string& why, std::vector<PassedOver> passed_over = {},
                   const std::string& replaces = {}) {
    if (purpose_ == Purpose::versions_only) {
      return Install{{situation_.asked, std::move(plan), why}};
    }
    situation_.environment.supply(plan.selection, situation_.earlier ? &situation_.earlier->selection : nullptr);
    append(plan.warnings, situation_.environment.warnings);
    const bool has_a_place = is_for_this_machine(purpose_) && (settings_.prefix || context_.home);
    auto [destination, tree] =
        has_a_place ? choose_tree(plan, base, situation_, context_) : TreeChoice{{situation_.owner}};
    destination.replaces = replaces;
    choose_sources(plan, tree ? &tree->selection : nullptr, stores(), situation_, context_);

    const auto root = has_a_place ? root_for(plan.selection, destination, context_.home, native_platform()) : Path();
    const auto there = has_a_place ? open_if_sound(root) : std::nullopt;
    // Resolving afresh can end at what is there already.
    if (there && pieces_to_add(plan.selection, &there->selection).empty() &&
        there->selection.knows_what_is_left_out_of(plan.selection) &&
        there->preferred_older_trees == preferred_older_trees(there, there->selection, destination, context_.home)) {
      return use({*there, std::move(plan)}, why);
    }
    append(plan.warnings, user_.notes);
    const auto size = bytes_to_fetch(plan.selection, there ? &*there : nullptr);
    return Install{{situation_.asked, std::move(plan), why, size},
                   destination,
                   root,
                   std::move(passed_over),
                   situation_.locked != nullptr};
  }

  const Situation& situation_;
  const UserRequest& user_;
  const Settings& settings_;
  Purpose purpose_;
  const Request& request_;
  Context& context_;
};

}  // namespace

Decision decide(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context) {
  if (settings.prefix && !settings.fills_store) {
    context.leave_no_cache_behind();
  }
  auto decision = decision_that_fits(user, [&](const UserRequest& request) {
    const auto situation = Situation::gather(request, settings, purpose, context);
    return Decider(situation, context).decide();
  });
  const auto& choice = choice_of(decision);
  context.reporter.debug(fmt::format("CUDA {}, as {}", choice.plan.selection.release.text(), choice.why));
  return decision;
}

UserRequest read_request(const Words& flags, const Settings& settings, Purpose purpose, const Context& context) {
  const bool takes_only_flags = settings.prefix && purpose != Purpose::install && !settings.locked;
  return read_request(Layer::from_flags(flags),
                      {takes_only_flags ? Rank::flags : Rank::user_default, settings.prefix.has_value()}, context);
}

const Choice& choice_of(const Decision& decision) {
  return std::visit([](const Choice& choice) -> const Choice& { return choice; }, decision);
}

}  // namespace cudaup
