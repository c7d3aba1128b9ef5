#pragma once

#include "catalog/contents.hpp"
#include "catalog/manifest.hpp"
#include "resolve/source.hpp"

namespace cudaup {

// The forward-compatibility driver.
inline const std::string compat_component = "cuda_compat";

// What one source gives of a component.
struct Part {
  Source source;
  Contents contents;
};

struct Component {
  // Why it is in the plan, which decides what to do if it is not available. It is never stored.
  enum class Demand : std::uint8_t { incidental, implied, named, named_static };

  // Whether the filters apply to it. The compiler, cudart and the tools keep their static and real libraries.
  [[nodiscard]] bool is_library() const;
  [[nodiscard]] bool has_wheel_only_for_stubs() const;
  // The files that these contents mean for this component.
  [[nodiscard]] Contents files_for(const Contents& wanted) const;
  // A tree has room for one component of each name and platform.
  [[nodiscard]] bool same_place(const Component& other) const {
    return name == other.name && platform == other.platform;
  }
  [[nodiscard]] bool same_version(const Component& other) const {
    return same_place(other) && archive.sha256 == other.archive.sha256;
  }
  // The first part that has all of `wanted`, or null.
  [[nodiscard]] const Part* part_with(const Contents& wanted) const;
  [[nodiscard]] bool has_part(const Part& part) const;
  void add_part(const Part& part);
  [[nodiscard]] Component with_only(const Part& part) const;
  // Null where no part is of this kind.
  template <class Kind>
  [[nodiscard]] const Kind* source() const {
    const auto* part = find_first(parts, [](const Part& one) { return std::holds_alternative<Kind>(one.source); });
    return part != nullptr ? &std::get<Kind>(part->source) : nullptr;
  }

  std::string name;
  std::string version;
  std::string title;
  std::string license;
  std::string platform;
  ManifestId manifest;
  Archive archive;  // says what the component is, whichever source brings it; has no path if no manifest was read
  Contents contents;
  // In a plan, none until its source is chosen. In a tree, all that it gained, in order. In a lock, each source that
  // is pinned, the cheapest first.
  std::vector<Part> parts;
  Demand demand = Demand::implied;
};

}  // namespace cudaup
