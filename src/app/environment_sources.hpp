#pragma once

#include "app/user_request.hpp"

namespace cudaup {

// The libraries that a toolkit takes from the Python environment that --for names.
class EnvironmentSources {
 public:
  // One that gives nothing.
  EnvironmentSources() = default;
  EnvironmentSources(const UserRequest& user, const Request& request);

  // Less the separate libraries that the environment has, for which no manifest need be read.
  [[nodiscard]] Request without_its_own(Request request) const;
  // Takes from the environment each library that it has in that very version, and adds its separate ones.
  void supply(Selection& selection) const;
  // Leaves out those whose files are not what their RECORD says, with a warning.
  void check(InstalledWheel::Check how, Strings& warnings);

  // Whether all that a tree takes from any environment is what this one has now.
  [[nodiscard]] bool accounts_for(const Selection& tree) const;
  // Empty where it gives nothing.
  [[nodiscard]] std::string folder() const;

 private:
  std::vector<EnvironmentLibrary> libraries_;
};

}  // namespace cudaup
