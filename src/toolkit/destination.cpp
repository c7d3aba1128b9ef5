#include "toolkit/destination.hpp"

#include <fmt/format.h>

#include "catalog/components.hpp"
#include "os/filesystem.hpp"
#include "toolkit/installed.hpp"
#include "toolkit/tree_update.hpp"

namespace cudaup {
namespace {

// Releases move files between components, as from cuda_cccl to cccl.
bool has_like(const Selection& selection, const Component& wanted) {
  const auto* info = component_facts().component(wanted.name);
  const bool has_moved = info != nullptr && !info->cuda.holds(selection.release);
  return std::ranges::any_of(selection.components, [&](const Component& own) {
    const bool is_like = own.name == wanted.name || (has_moved && contains(info->found_in, own.name));
    return is_like && own.platform == wanted.platform && own.contents.covers(wanted.contents);
  });
}

std::string keyed_name(const Selection& wanted, const Owner& owner, const std::string& more) {
  const auto key = fingerprint(compact(owner_json(owner)) + wanted.platform + more);
  return wanted.release.text() + "-" + key.substr(0, tree_key_size);
}

}  // namespace

std::string usual_tree_name(const Selection& wanted, const Owner& owner, const std::string& native_platform) {
  if (!serves_any_folder(owner)) {
    // A job's tree holds one request, so that it is the same whether it comes from a cache or not.
    return keyed_name(wanted, owner, std::holds_alternative<Workspace>(owner) ? wanted.key() : "");
  }
  return wanted.release.text() + (wanted.platform == native_platform ? "" : "-" + wanted.platform) +
         (std::holds_alternative<LinkOnly>(owner) ? "-link-only" : "");
}

Strings tree_names_for(const Selection& wanted, const Destination& destination, const std::string& native_platform) {
  Strings names{destination.joins, usual_tree_name(wanted, destination.owner, native_platform)};
  // A tree that was made for this very selection may since have gained what rules it out.
  constexpr std::size_t spare_names = 3;
  for (std::size_t i = 0; i < destination.avoided.size() + spare_names; ++i) {
    names.push_back(keyed_name(wanted, destination.owner, fmt::format("{} {}", wanted.key(), i)));
  }
  std::erase_if(names, [&](const std::string& name) { return name.empty() || contains(destination.avoided, name); });
  return names;
}

bool has_room(const Toolkit& tree, const Selection& wanted, const Destination& destination, Arrival arrival) {
  if (destination.prefix() == nullptr && tree.owner != destination.owner) {
    return false;
  }
  return arrival == Arrival::whole_tree ? tree.selection.covers(wanted) : tree.selection.can_take(wanted);
}

Error no_room_in(const Toolkit& tree) {
  const auto path = os::display(tree.root);
  return {
      Fault::input,
      fmt::format("{} holds a CUDA {} toolkit that this one cannot be added to", path, tree.selection.release.text()),
      "choose another folder, or empty it first: cudaup remove --prefix " + shell_word(path)};
}

Path root_for(const Selection& wanted, const Destination& destination, const std::optional<Home>& home,
              const std::string& native_platform) {
  if (const auto* prefix = destination.prefix()) {
    require_usable_prefix(prefix->root);
    const auto tree = open_if_sound(prefix->root);
    if (tree &&
        (contains(destination.avoided, tree->name) || !has_room(*tree, wanted, destination, Arrival::components))) {
      throw no_room_in(*tree);
    }
    return prefix->root;
  }
  Path root;
  for (const auto& name : tree_names_for(wanted, destination, native_platform)) {
    root = require_home(home).toolkits() / name;
    if (const auto tree = open_if_sound(root); !tree || has_room(*tree, wanted, destination, Arrival::components)) {
      break;
    }
  }
  return root;
}

Strings preferred_older_trees(const std::optional<Toolkit>& before, const Selection& whole,
                              const Destination& destination, const std::optional<Home>& home) {
  Strings names;
  if (!serves_any_folder(destination.owner) || (before && before->preferred_older_trees.empty())) {
    return names;
  }
  const auto older = VersionRange::parse(fmt::format("{},<{}", whole.release[0], whole.release.text()));
  for (const auto& other : toolkits_within(require_home(home), older)) {
    const bool is_a_rival =
        serves_any_folder(other.owner) && !other.is_adopted && other.name != destination.replaces &&
        std::holds_alternative<LinkOnly>(other.owner) == std::holds_alternative<LinkOnly>(destination.owner);
    const bool has_more =
        !std::ranges::all_of(other.selection.components, [&](const Component& one) { return has_like(whole, one); });
    // A tree that has taken over once does not give way again, whatever the older one gains.
    if (is_a_rival && has_more && (!before || contains(before->preferred_older_trees, other.name))) {
      names.push_back(other.name);
    }
  }
  return names;
}

}  // namespace cudaup
