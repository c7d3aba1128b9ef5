#include "choose/tree_choice.hpp"

#include "base/overloaded.hpp"
#include "choose/installed_choice.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

// A later step adds to the job's toolkit. Stubs and links into an environment go into a copy of it, so that the next
// job's first step finds the tree as it asked for it.
std::optional<TreeChoice> continue_job(Plan& plan, const Toolkit& earlier, const Situation& situation,
                                       Reporter& reporter) {
  if (!earlier.selection.can_take(plan.selection)) {
    reporter.warn("this cannot be added to the job's earlier toolkit, which has " +
                  earlier.selection.component_names() + ", and so takes its place");
    return std::nullopt;
  }
  const bool brings_first_links = plan.selection.uses_an_environment() && !earlier.selection.uses_an_environment();
  if (earlier.selection.covers(plan.selection) || (earlier.owner == situation.owner && !brings_first_links)) {
    plan.selection.add(earlier.selection);
    return TreeChoice{{earlier.owner, earlier.name}, earlier};
  }
  plan.selection.add(earlier.selection);
  return TreeChoice{{situation.owner}};
}

}  // namespace

TreeChoice choose_tree(Plan& plan, const Toolkit* base, const Situation& situation, Context& context) {
  if (auto choice =
          situation.earlier ? continue_job(plan, *situation.earlier, situation, context.reporter) : std::nullopt) {
    return std::move(*choice);
  }
  const auto fits = [&](const Toolkit& tree) {
    return tree.selection.can_take(plan.selection) && situation.allows_sources_of(tree.selection, plan.selection);
  };
  // A site's toolkit cannot grow, so the user gets all of it, from the site's store, with what it lacks.
  if (base != nullptr && base->in_site_home && base->owner == situation.owner && fits(*base)) {
    auto inherited = base->selection;
    std::erase_if(inherited.components,
                  [&](const Component& one) { return one.contents.has_stubs() && !situation.asked.allows_stubs(); });
    plan.selection.add(inherited);
  }

  TreeChoice choice{{situation.owner}};
  for (const auto& tree : trees_for(situation, VersionRange::of(plan.selection.release), context)) {
    const bool is_base = base != nullptr && tree.root == base->root;
    if (!fits(tree) && !tree.in_site_home) {
      choice.destination.avoided.push_back(tree.name);
    } else if (may_grow(tree, situation) &&
               (is_base || (!choice.tree && (situation.settings.prefix || tree.owner == situation.owner)))) {
      choice.tree = tree;
    }
  }
  if (choice.tree && !situation.settings.prefix) {
    choice.destination.owner = choice.tree->owner;
    choice.destination.joins = choice.tree->name;
  }
  return choice;
}

bool has_link_only_tree(const Home& home, const VersionRange& releases, Owner owner) {
  owner = std::visit(Overloaded{[](Everyone) -> Owner { return LinkOnly{}; },
                                [](auto other) -> Owner {
                                  if constexpr (requires { other.link_only; }) {
                                    other.link_only = true;
                                  }
                                  return other;
                                }},
                     owner);
  const auto trees = toolkits_within(home, releases);
  return std::ranges::find(trees, owner, &Toolkit::owner) != trees.end();
}

}  // namespace cudaup
