#pragma once

#include "base/reporter.hpp"
#include "fetch/mirrors.hpp"
#include "os/process.hpp"
#include "resolve/compiler.hpp"

namespace cudaup {

// micromamba, mamba or conda, with its user's channel settings.
class Conda {
 public:
  struct Search {
    os::Environment environment;
    Path own_folder;  // for a micromamba of our own, and its packages
    const Mirrors& mirrors;
    bool has_a_mirror;
  };

  // The user's. Where there is none, micromamba is fetched from its makers, unless cudaup is to stay off the internet.
  static Conda find(const Search& search, Reporter& reporter);

  // Those that the channel has of a family, newest first.
  [[nodiscard]] std::vector<Version> versions_of(const std::string& family, const std::string& processor) const;
  // A new environment with this very compiler.
  void create(const Path& prefix, const Compiler& compiler, const std::string& processor) const;

 private:
  Conda(Path program, os::Environment environment, bool offline)
      : program_(std::move(program)), environment_(std::move(environment)), offline_(offline) {}
  // Gives what it printed.
  [[nodiscard]] std::string run(Strings arguments, const std::string& processor) const;

  Path program_;
  os::Environment environment_;
  bool offline_;
};

}  // namespace cudaup
