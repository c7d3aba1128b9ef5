#pragma once

#include <variant>

#include "base/json.hpp"
#include "os/file.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

// Whose requests a tree serves. Where a kind has `link_only`, requests that allow link stubs get a tree of their own.

struct Everyone {
  bool operator==(const Everyone&) const = default;
};

// Everyone who asks for link stubs.
struct LinkOnly {
  bool operator==(const LinkOnly&) const = default;
};

struct LockedProject {
  std::string folder;  // empty in formats 1 and 2, where all projects with the same lock shared a tree
  bool link_only = false;
  bool operator==(const LockedProject&) const = default;
};

struct PythonEnvironment {
  std::string folder;
  Strings frameworks;          // the paths of their .dist-info folders, which change with each upgrade
  std::string locked_project;  // the folder whose lock the tree follows, if any
  bool link_only = false;
  bool operator==(const PythonEnvironment&) const = default;
};

// A CI job's folder. Its trees are writable, so they share no file with any other.
struct Workspace {
  std::string folder;
  bool link_only = false;
  bool operator==(const Workspace&) const = default;
};

// Nothing can check a bundle's files against NVIDIA's manifests, so they never mix with those of other trees.
struct RestoredBundle {
  std::string folder;  // the project in which it was restored; empty for none
  bool operator==(const RestoredBundle&) const = default;
};

// A standalone tree. It can be moved, so its receipt does not record this.
struct Prefix {
  Path root;
  bool fills_store = false;  // also keep the components in the home's store
  bool operator==(const Prefix&) const = default;
};

// A tree of format 1 whose name does not tell whether it was made for a lock.
struct Unrecorded {
  bool operator==(const Unrecorded&) const = default;
};

using Owner =
    std::variant<Everyone, LinkOnly, LockedProject, PythonEnvironment, Workspace, RestoredBundle, Prefix, Unrecorded>;

// Whether it is bound to no project, environment or workspace.
bool serves_any_folder(const Owner& owner);
// For people: "the locked project in /src/app".
std::string owner_text(const Owner& owner);

Json owner_json(const Owner& owner);
// From a receipt of any format, in a tree of this name.
Owner read_owner(const Json& receipt, const Selection& selection, const std::string& tree_name);

}  // namespace cudaup
