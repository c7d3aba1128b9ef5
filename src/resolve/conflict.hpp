#pragma once

#include "resolve/search.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {

struct Conflict {
  struct Demand {
    const Word* word;
    std::string description;
  };

  struct Suggestion {
    Request request;
    Version release;
  };

  [[nodiscard]] Error as_error() const;

  std::vector<Demand> demands;  // the fewest that cannot all be met
  Strings reasons;
  bool no_such_release = false;
  std::string way_out;                // where no change to the request would do
  std::optional<Suggestion> nearest;  // a request that works
};

enum class Suggest : std::uint8_t { nearest, nothing };

// For a request that `search` cannot satisfy.
Conflict explain_conflict(const Request& request, const Catalog& catalog, Suggest suggest,
                          std::set<ManifestId>& assumed);

}  // namespace cudaup
