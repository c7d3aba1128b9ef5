#pragma once

#include <set>

#include "source/acquire.hpp"

namespace cudaup {

// The libraries that a program ends up loading: those that it needs, and what these need or open in turn.
class LoadedLibraries {
 public:
  // Starts from the parts' `loaded_from`.
  explicit LoadedLibraries(const std::vector<Acquired>& pieces);

  // True also for what is no library.
  [[nodiscard]] bool keeps(const Acquired& piece, std::string_view path) const;

 private:
  std::set<std::string> stems_;
  std::set<const Acquired*> kept_whole_;  // as what one of their libraries needs cannot be read
};

}  // namespace cudaup
