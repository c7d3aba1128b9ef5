#include "toolkit/destination.hpp"

#include <fmt/format.h>

#include "catalog/components.hpp"
#include "os/filesystem.hpp"
#include "toolkit/damage.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/tree_update.hpp"

namespace cudaup {
namespace {

using Voucher = Standing::Voucher;

// Releases move files between components, as from cuda_cccl to cccl.
bool has_like(const Selection& selection, const Component& wanted) {
  const auto* info = component_facts().component(wanted.name);
  const bool has_moved = info != nullptr && !info->cuda.holds(selection.release);
  return std::ranges::any_of(selection.components, [&](const Component& own) {
    const bool is_like = own.name == wanted.name || (has_moved && contains(info->found_in, own.name));
    return is_like && own.platform == wanted.platform && filter_covers(own.filter, wanted.filter);
  });
}

Strings older_trees_with_more(const std::optional<Toolkit>& before, const Selection& whole, const Home& home) {
  Strings names;
  if (before && before->standing.yields_to.empty()) {
    return names;
  }
  const auto older = VersionRange::parse(fmt::format("{},<{}", whole.release[0], whole.release.text()));
  for (const auto& other : toolkits_within(home, older)) {
    const bool has_more =
        std::ranges::any_of(other.selection.components, [&](const Component& c) { return !has_like(whole, c); });
    // A tree that has taken over once does not give way again, whatever the older one gains.
    if (has_more && !other.is_adopted && (!before || contains(before->standing.yields_to, other.name))) {
      names.push_back(other.name);
    }
  }
  return names;
}

}  // namespace

std::string keyed_tree_name(const Selection& selection, const std::string& folder) {
  const auto key = folder.empty() ? selection.key() : fingerprint(selection.key() + folder);
  return selection.release.text() + "-" + key.substr(0, 10);
}

Strings tree_names_for(const Selection& wanted, const Destination& destination, const std::string& native_platform) {
  Strings names;
  if (!destination.joins.empty()) {
    names.push_back(destination.joins);
  }
  const bool is_for_all = destination.vouched_by == Voucher::manifests || destination.vouched_by == Voucher::bundle;
  if (destination.folder.empty() && is_for_all) {
    names.push_back(wanted.release.text() + (wanted.platform == native_platform ? "" : "-" + wanted.platform));
  }
  // A lock finds its tree by the plain key, so a bundle, whose files nothing can check, never gets that name.
  const bool is_bundle = destination.vouched_by == Voucher::bundle;
  names.push_back(keyed_tree_name(wanted, destination.folder.empty() && is_bundle ? "bundle" : destination.folder));
  return names;
}

bool has_room(const Toolkit& tree, const Selection& wanted, const Destination& destination) {
  if (destination.vouched_by == Voucher::bundle) {
    // It may mend a tree of its own kind, but its files never go into one that manifests vouch for.
    const bool may_mend = destination.prefix || tree.standing.vouched_by == Voucher::bundle;
    return tree.selection.covers(wanted) && (may_mend || find_missing(tree).empty());
  }
  const bool is_from_a_bundle = tree.standing.vouched_by == Voucher::bundle && tree.name != destination.joins;
  return (destination.prefix || !is_from_a_bundle) && tree.selection.can_take(wanted);
}

void require_room(const std::optional<Toolkit>& at_prefix, const Selection& wanted, const Destination& destination) {
  if (at_prefix && !has_room(*at_prefix, wanted, destination)) {
    const auto path = os::display(at_prefix->root);
    throw Error(Fault::input,
                fmt::format("{} holds a CUDA {} toolkit that this one cannot be added to", path,
                            at_prefix->selection.release.text()),
                "choose another folder, or empty it first: cudaup remove --prefix " + shell_word(path));
  }
}

Path root_for(const Selection& wanted, const Destination& destination, const std::optional<Home>& home,
              const std::string& native_platform) {
  if (destination.prefix) {
    require_usable_prefix(*destination.prefix);
    require_room(open_if_sound(*destination.prefix), wanted, destination);
    return *destination.prefix;
  }
  Path root;
  for (const auto& name : tree_names_for(wanted, destination, native_platform)) {
    root = require_home(home).toolkits() / name;
    if (const auto tree = open_if_sound(root); !tree || has_room(*tree, wanted, destination)) {
      break;
    }
  }
  return root;
}

Standing standing_after(const std::optional<Toolkit>& before, const Selection& whole, const Destination& destination,
                        const std::optional<Home>& home) {
  if (destination.prefix) {
    return {};
  }
  Standing standing =
      before ? before->standing : Standing{.vouched_by = destination.vouched_by, .folder = destination.folder};
  // Manifests that name the very same archives speak for a lock's tree too.
  if (destination.vouched_by == Voucher::manifests && standing.vouched_by != Voucher::bundle) {
    standing.vouched_by = Voucher::manifests;
  }
  standing.yields_to = older_trees_with_more(before, whole, require_home(home));
  std::erase(standing.yields_to, destination.replaces);
  return standing;
}

}  // namespace cudaup
