#pragma once

#include "base/error.hpp"
#include "catalog/libraries.hpp"

namespace cudaup {

// Whether a library's static form comes too.
enum class StaticLibraries : std::uint8_t {
  no,
  where_published,  // as for a name whose namesake package holds them
  required,         // delivered, or refused
};

// One item of `components`.
struct ComponentRequest {
  enum class Presence : std::uint8_t {
    incidental,  // nothing asked for it: it comes where that costs next to nothing, and never beyond a lock
    optional,    // left out, with a note, where the release or the platform lacks it
    required,
  };

  [[nodiscard]] bool is_required() const { return presence == Presence::required; }
  // Whether it says which releases are meant, by its spelling or by the version of a part of the toolkit.
  [[nodiscard]] bool names_a_release() const { return !cuda.is_open() || (library == nullptr && !pin.is_open()); }
  [[nodiscard]] bool is_wanted_on(const Platform& platform) const {
    return !name.empty() && wanted_on.allows(platform);
  }

  std::string typed;
  std::string name;  // a group, or a component's name in the manifests; empty where it names only a release
  VersionRange pin;
  VersionRange cuda;  // the releases that its spelling is for, as in cuda-nvcc-12-9
  const Library* library = nullptr;
  bool with_libraries = true;  // false for a part that does without the library's own dependencies
  StaticLibraries static_libraries = StaticLibraries::no;
  bool needs_only_stubs = false;  // whatever is built against it loads a copy that is already there
  Presence presence = Presence::required;
  bool pin_is_a_preference = false;  // it ranks releases, and rules none out
  std::string why;                   // where --for added it
  PlatformFilter built_for;          // as in cuda-nvcc-12-9.x86_64
  PlatformFilter wanted_on;
};

// Takes redist, apt, dnf, conda, pip and Windows installer spellings, headers and CMake targets. A name that is not
// known, and not a slip for one that is, passes as typed: a release newer than this program may have it.
std::vector<ComponentRequest> parse_components(std::string_view text);

// For a name that the built-in data gives.
ComponentRequest component_named(const std::string& name);

// Joins lists or items into one list. An item with a comment or a marker runs to the end of its line.
std::string join_lists(const Strings& lists);
// Whether `name` is that group or component, or a member of the group.
bool stands_for(const std::string& group_or_component, const std::string& name);
bool is_component_name(std::string_view word);
Error unknown_component(std::string_view typed);
// What people call a component: "cublas" for libcublas.
std::string short_name(std::string_view name);

}  // namespace cudaup
