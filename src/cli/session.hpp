#pragma once

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "fetch/catalog_loader.hpp"
#include "host/compilers.hpp"
#include "store/installer.hpp"

namespace cudaup {

// What one run of a command works with. Each part is set up on first use.
class Session {
 public:
  Session(Arguments given, Console& output);

  [[nodiscard]] bool wants_json() const { return arguments.flag("json"); }
  // Prints whichever form was asked for.
  void report(const Json& json, std::string_view text) {
    wants_json() ? console.print_json(json) : console.print(text);
  }
  // From --prefix.
  [[nodiscard]] std::optional<Path> prefix() const;

  const Mirrors& mirrors();
  CatalogLoader& loader();
  CompilerFinder& compilers();
  Installer installer();
  std::vector<Toolkit> installed();

  Arguments arguments;
  Console& console;
  const std::optional<Home> home;

 private:
  std::optional<Mirrors> mirrors_;
  std::optional<CatalogLoader> loader_;
  std::optional<CompilerFinder> compilers_;
};

// A path as the user gave it, with a leading "~" expanded where no shell did.
Path user_path(const std::string& text);

}  // namespace cudaup
