#pragma once

#include "request/user_request.hpp"

namespace cudaup {

// The libraries that a toolkit takes from the Python environment that --for names.
class EnvironmentSources {
 public:
  // One that gives nothing.
  EnvironmentSources() = default;
  // Under a lock it gives only the very versions that are locked.
  EnvironmentSources(const Inference& inference, const Request& request, const Selection* locked);

  // Less the separate libraries that the environment stands in for, for which no manifest need be read.
  [[nodiscard]] Request without_environment_libraries(Request request) const;
  // Makes the environment the source of each library that it has. One that `kept` has from elsewhere is left alone.
  void supply(Selection& selection, const Selection* kept = nullptr) const;
  // Whether all that a tree takes from any environment is what this one has now.
  [[nodiscard]] bool accounts_for(const Selection& tree) const;

  Strings warnings;

 private:
  [[nodiscard]] const EnvironmentLibrary* usable(const std::string& component) const;

  std::vector<EnvironmentLibrary> intact_;
  Strings declined_;  // the request wants them in another version or form
  const Selection* locked_ = nullptr;
};

}  // namespace cudaup
