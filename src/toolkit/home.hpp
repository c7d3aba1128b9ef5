#pragma once

#include <optional>

#include "base/cancel.hpp"
#include "base/reporter.hpp"
#include "os/file.hpp"
#include "os/lock.hpp"
#include "resolve/words.hpp"
#include "store/store.hpp"

namespace cudaup {

// The folders that hold a user's toolkits, store and caches.
class Home {
 public:
  // CUDAUP_HOME, or the system's places. Empty where the user has none, as in a bare container.
  static std::optional<Home> find();
  // With its caches inside it.
  static Home at(const Path& root) { return {root, root / "cache"}; }

  // Read-only homes beneath this one, from CUDAUP_SITE_HOME. Their toolkits count as installed, and their stores are
  // read.
  [[nodiscard]] std::vector<Home> sites() const;
  // This one, then its sites.
  [[nodiscard]] std::vector<Home> with_sites() const;

  // The stores of all those, for reading.
  [[nodiscard]] std::vector<Store> stores() const;

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Path store() const { return root_ / "store"; }
  [[nodiscard]] Path toolkits() const { return root_ / "toolkits"; }
  [[nodiscard]] Path host_compilers() const { return root_ / "compilers"; }
  // Links such as "12.9", which follow patch releases.
  [[nodiscard]] Path stable_links() const { return root_ / "current"; }
  [[nodiscard]] Path adopted() const { return root_ / "adopted"; }
  // `gc` empties the folder of these, so its name must be no user's: CUDAUP_HOME may hold other things too.
  [[nodiscard]] Path workspaces() const { return root_ / ".cudaup-work"; }
  [[nodiscard]] Path workspace(const std::string& toolkit) const { return workspaces() / toolkit; }
  [[nodiscard]] Path manifests() const { return cache_ / "manifests"; }
  [[nodiscard]] Path compiler_cache_file() const { return cache_ / "compilers.json"; }
  [[nodiscard]] Path driver() const { return cache_ / "driver.json"; }
  // The shell hook reads these two, without starting cudaup, to see whether anything changed.
  [[nodiscard]] Path default_file() const { return root_ / "default.json"; }
  [[nodiscard]] Path generation_file() const { return root_ / "generation"; }

  // The request that `use` saved; empty where there is none.
  [[nodiscard]] Words default_words() const;
  void set_default_words(const Words& words) const;
  // Tells the shell hooks that the installed toolkits changed.
  void note_change() const;

  // Held by everything that changes the store or a toolkit: shared, except by `gc`.
  [[nodiscard]] os::FileLock lock(os::File::Lock kind, Reporter& reporter) const;
  // Keeps `gc` away from a store that is only read, without writing anything. Empty where there is no store.
  [[nodiscard]] std::optional<os::File> lock_for_reading() const;

 private:
  Home(Path root, Path cache) : root_(std::move(root)), cache_(std::move(cache)) {}
  // False where the home has not been set up yet.
  [[nodiscard]] bool check_its_format() const;

  Path root_;
  Path cache_;
  std::vector<Path> sites_;
};

const Home& require_home(const std::optional<Home>& home);

}  // namespace cudaup
