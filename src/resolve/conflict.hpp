#pragma once

#include "resolve/search.hpp"

namespace cudaup {

struct Conflict {
  // As an error for the user; `command` goes in front of the suggestion.
  [[nodiscard]] Error as_error(const std::string& command) const;

  Strings wishes;  // the fewest that cannot all be met, as arguments
  Strings reasons;
  bool no_such_release = false;
  std::optional<Words> nearest;  // a request that works
  Version nearest_release;
};

enum class Suggest : std::uint8_t { nearest, nothing };

// For a request that `search` cannot satisfy.
Conflict explain_conflict(const Request& request, const Catalog& catalog, Suggest suggest,
                          std::set<ManifestId>& assumed);

}  // namespace cudaup
