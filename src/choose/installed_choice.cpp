#include "choose/installed_choice.hpp"

#include "base/overloaded.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

// How good a tree's claim is to serve a request, the best first.
enum class Claim : std::uint8_t { made_for_this_place, own, last_resort, lends_its_release, none };

Claim claim_if(bool condition, Claim claim) {
  return condition ? claim : Claim::none;
}

// Formats 1 and 2 shared a lock's tree among all projects with that lock. A project keeps the one that it had.
Claim claim_of_shared_locked_tree(const Selection& tree, const Situation& situation) {
  const auto is_locked = [&](const Component& one) {
    return situation.locked->find(one) != nullptr || one.source<Environment>() != nullptr;
  };
  if (situation.locked == nullptr || !std::ranges::all_of(tree.components, is_locked) ||
      (!tree.stubbed_libraries().empty() && !situation.asked.allows_stubs())) {
    return Claim::none;
  }
  const auto is_what_the_lock_gives = [&](const Component& one) {
    const auto* pinned = situation.locked->find(one);
    const auto* cheapest = pinned != nullptr ? pinned->part_with(situation.asked.contents_for({})) : nullptr;
    return !one.is_library() || cheapest == nullptr || one.has_part({cheapest->source, one.contents});
  };
  return std::ranges::all_of(tree.components, is_what_the_lock_gives) ? Claim::made_for_this_place : Claim::last_resort;
}

// For a tree that is another owner's.
Claim claim_of_another(const Toolkit& toolkit, const Situation& situation, Context& context) {
  const bool is_locked = situation.locked != nullptr;
  const bool is_for_everyone = std::holds_alternative<Everyone>(situation.owner);
  const bool allows_stubs = situation.asked.allows_stubs();
  const auto is_here = [&](const std::string& folder) { return os::is_within(context.folder, folder); };
  return std::visit(
      Overloaded{[&](const Everyone&) {
                   // Format 2 kept stubs in the shared tree.
                   const bool may_serve =
                       toolkit.is_adopted || (allows_stubs && !toolkit.selection.stubbed_libraries().empty());
                   return claim_if(!is_locked, may_serve ? Claim::last_resort : Claim::lends_its_release);
                 },
                 [&](const LinkOnly&) { return claim_if(!is_locked, Claim::lends_its_release); },
                 [&](const LockedProject& project) {
                   return project.folder.empty() ? claim_of_shared_locked_tree(toolkit.selection, situation)
                                                 : Claim::none;
                 },
                 [&](const PythonEnvironment& python) {
                   const bool is_of_format_2 = python.frameworks.empty() && toolkit.selection.uses_an_environment();
                   return claim_if(is_of_format_2 && !is_locked, Claim::last_resort);
                 },
                 [&](const Workspace& job) {
                   if (job.link_only == allows_stubs) {
                     return claim_if(is_here(job.folder), Claim::made_for_this_place);
                   }
                   // The later steps of a link-only job need not say so again, unless they ask for a library.
                   const bool is_active = os::variable("CUDA_HOME") == os::display(toolkit.root);
                   return claim_if(job.link_only && is_active, Claim::last_resort);
                 },
                 [&](const RestoredBundle& bundle) {
                   if (!bundle.folder.empty()) {
                     return claim_if(is_here(bundle.folder), is_locked ? Claim::last_resort : Claim::own);
                   }
                   return claim_if(!is_locked, situation.user.project ? Claim::last_resort : Claim::own);
                 },
                 [&](const Unrecorded&) {
                   return is_locked ? claim_of_shared_locked_tree(toolkit.selection, situation)
                                    : claim_if(is_for_everyone && context.manifests_at_hand_confirm(toolkit.selection),
                                               Claim::own);
                 },
                 [](const Prefix&) { return Claim::none; }},
      toolkit.owner);
}

Claim claim_of(const Toolkit& toolkit, const Situation& situation, Context& context) {
  if (situation.settings.prefix || toolkit.owner == situation.owner) {
    return Claim::own;
  }
  const auto claim = claim_of_another(toolkit, situation, context);
  // A job may write into its toolkit, so it is never handed another's.
  return situation.settings.workspace ? std::max(claim, Claim::lends_its_release) : claim;
}

// An install replaces a damaged receipt; any other command names the damage.
std::vector<Toolkit> trees_within(const VersionRange& releases, const Situation& situation, const Context& context) {
  if (const auto& prefix = situation.settings.prefix) {
    const auto toolkit = situation.may_install() ? open_if_sound(*prefix) : Toolkit::open(*prefix);
    return toolkit ? std::vector{*toolkit} : std::vector<Toolkit>{};
  }
  return context.home ? toolkits_within(*context.home, releases) : std::vector<Toolkit>{};
}

std::vector<Version> labels_of(const Selection& selection) {
  return map_to(selection.components,
                [](const Component& component) { return Version::parse(component.manifest.label); });
}

struct Candidate {
  Claim claim;
  Match match;

  [[nodiscard]] auto fit() const { return std::tuple(claim, match.plan.doubtful); }
  [[nodiscard]] const Selection& selection() const { return match.plan.selection; }
};

// Of two trees of one release, that with the newer libraries.
void prefer_newer_libraries(std::vector<Candidate>& candidates) {
  for (auto& other : candidates) {
    auto& best = candidates.front();
    const bool is_like = other.fit() == best.fit() && other.selection().release == best.selection().release &&
                         other.selection().components.size() == best.selection().components.size();
    if (is_like && labels_of(other.selection()) > labels_of(best.selection())) {
      std::swap(best, other);
    }
  }
}

// Going from the oldest up, each tree takes over unless it yields to the one that serves so far.
void let_newer_trees_yield(std::vector<Candidate>& candidates) {
  const auto fit = candidates.front().fit();
  const auto end = std::ranges::find_if(candidates, [&](const Candidate& other) { return other.fit() != fit; });
  auto serving = end - 1;
  for (auto newer = serving; newer != candidates.begin();) {
    --newer;
    if (!contains(newer->match.toolkit.preferred_older_trees, serving->match.toolkit.name)) {
      serving = newer;
    }
  }
  std::rotate(candidates.begin(), serving, serving + 1);
}

}  // namespace

std::optional<Match> match_plan(const Toolkit& toolkit, Plan plan, const Situation& situation) {
  const auto& tree = toolkit.selection;
  if (!tree.covers(plan.selection) || !situation.allows_sources_of(tree, plan.selection)) {
    return std::nullopt;
  }
  for (auto& component : plan.selection.components) {
    const auto& own = *tree.find(component);
    if (component.parts.empty()) {
      component.parts = {*own.part_with(component.contents)};
    } else if (!std::ranges::all_of(component.parts, [&](const Part& part) { return own.has_part(part); })) {
      return std::nullopt;
    }
  }
  return Match{toolkit, std::move(plan)};
}

std::optional<Match> match(const Toolkit& toolkit, const Request& request, const Situation& situation) {
  const bool is_fixed = !may_grow(toolkit, situation) && !std::holds_alternative<Workspace>(toolkit.owner);
  auto plan = (is_fixed ? plan_within_fixed : plan_within)(request, toolkit.selection);
  if (!plan) {
    return std::nullopt;
  }
  situation.environment.supply(plan->selection);
  return match_plan(toolkit, std::move(*plan), situation);
}

bool may_grow(const Toolkit& toolkit, const Situation& situation) {
  if (situation.settings.prefix) {
    return situation.may_install();
  }
  if (toolkit.is_adopted || toolkit.in_site_home || situation.settings.workspace || situation.asked.names_a_toolkit()) {
    return false;
  }
  return toolkit.owner == situation.owner ||
         (std::holds_alternative<RestoredBundle>(toolkit.owner) && std::holds_alternative<Everyone>(situation.owner));
}

std::vector<Toolkit> trees_for(const Situation& situation, const VersionRange& releases, Context& context) {
  auto trees = trees_within(releases, situation, context);
  const auto claim = [&](const Toolkit& tree) { return claim_of(tree, situation, context); };
  std::erase_if(trees, [&](const Toolkit& tree) { return claim(tree) > Claim::last_resort; });
  std::ranges::stable_sort(trees, {}, claim);
  return trees;
}

std::vector<Match> installed_matches(const Request& request, Among among, const Situation& situation,
                                     Context& context) {
  std::vector<Candidate> candidates;
  for (const auto& toolkit : trees_within(request.releases(), situation, context)) {
    const auto claim = claim_of(toolkit, situation, context);
    const bool is_ours_to_install =
        !toolkit.is_adopted || (situation.purpose != Purpose::install && among == Among::serving);
    if (!is_ours_to_install || claim > (among == Among::serving ? Claim::last_resort : Claim::lends_its_release)) {
      continue;
    }
    if (auto plan = among == Among::lending ? plan_within(request, toolkit.selection) : std::nullopt) {
      candidates.push_back({claim, {toolkit, std::move(*plan)}});
    } else if (auto found = among == Among::serving ? match(toolkit, request, situation) : std::nullopt) {
      candidates.push_back({claim, std::move(*found)});
    }
  }
  if (candidates.empty()) {
    return {};
  }
  if (request.oldest) {
    std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) { return candidate.selection().release; });
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::fit);
  prefer_newer_libraries(candidates);
  if (!situation.user.names_components() || request.components.empty()) {
    let_newer_trees_yield(candidates);
  }
  std::vector<Match> matches;
  matches.reserve(candidates.size());
  for (auto& candidate : candidates) {
    matches.push_back(std::move(candidate.match));
  }
  return matches;
}

}  // namespace cudaup
