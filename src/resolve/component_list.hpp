#pragma once

#include "base/error.hpp"
#include "catalog/libraries.hpp"

namespace cudaup {

// One item of `components`.
struct ComponentRequest {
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
  bool is_static = false;
  bool is_optional = false;    // left out, with a note, where the release or the platform lacks it
  bool pin_is_a_hint = false;  // given up where no release has that version
  PlatformFilter built_for;    // as in cuda-nvcc-12-9.x86_64
  PlatformFilter wanted_on;
};

// Takes redist, apt, dnf, conda, pip and Windows installer spellings, headers and CMake targets. A name that is not
// known, and not a slip for one that is, passes as typed: a release newer than this program may have it.
std::vector<ComponentRequest> parse_components(std::string_view text);

bool is_component_name(std::string_view word);
Error unknown_component(std::string_view typed);
// What people call a component: "cublas" for libcublas.
std::string short_name(std::string_view name);

}  // namespace cudaup
