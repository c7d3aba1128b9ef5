#pragma once

#include "fetch/catalog_loader.hpp"
#include "host/compiler_choice.hpp"
#include "host/conda.hpp"
#include "host/driver.hpp"
#include "request/user_request.hpp"
#include "toolkit/installer.hpp"

namespace cudaup {

// What is not given here comes from CUDAUP_MIRROR, CUDAUP_WHEEL_INDEX and CUDAUP_OFFLINE.
struct NetworkSettings {
  Strings mirrors;
  std::optional<std::string> wheel_index;
  std::optional<bool> offline;
};

// What one run works with. Each part is set up on first use, as `env` and `run` need almost none.
class Context : public UserPlaces {
 public:
  Context(std::optional<Home> users_home, Path current_folder, NetworkSettings network, Reporter& events);
  // With the user's home and the current folder.
  static Context for_this_process(NetworkSettings network, Reporter& events);

  const Mirrors& mirrors();
  Servers& servers();
  CatalogLoader& loader();
  // From now on, manifests are cached only where a cache exists already.
  void leave_no_cache_behind() { may_start_cache_ = false; }
  // Whether manifests that are at hand without the network list these very archives.
  bool manifests_at_hand_confirm(const Selection& selection);
  TreeInstaller installer();

  CompilerFinder& compilers();
  // The caller holds the home's lock, shared.
  Conda conda();
  // As an install last found it, if nothing has changed since; else probed.
  Driver known_driver() const;
  // Keeps what was probed for `env` and `run`, which write nothing.
  void note_machine(const std::optional<Driver>& driver = std::nullopt);

  Reporter& reporter;
  // What goes before a suggested request in a hint.
  std::string suggested_command = "cudaup install ";

 private:
  [[nodiscard]] Strings given_mirrors() const;
  [[nodiscard]] std::optional<Path> cache() const;

  NetworkSettings network_;
  bool may_start_cache_ = true;
  std::optional<Mirrors> mirrors_;
  std::unique_ptr<Servers> servers_;
  std::optional<CatalogLoader> loader_;
  std::optional<CompilerFinder> compilers_;
};

}  // namespace cudaup
