#include "os/lock.hpp"

#include <fmt/format.h>

#include <random>

#include "base/error.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "os/process.hpp"

namespace cudaup::os {
namespace {

// "<lock>~<kind>~<host>~<process>~<random>"
Path marker_for(const Path& lock, File::Lock kind) {
  const auto* kind_name = kind == File::Lock::shared ? "shared" : "exclusive";
  return lock.parent_path() / fmt::format("{}~{}~{}~{}~{:08x}", lock.filename().string(), kind_name, host_name(),
                                          own_process_id(), std::random_device()());
}

// Each taker makes its marker and then looks for others, so of two that come together at least one sees the other.
// A dead process's marker is deleted. Whether one on another host is dead cannot be told.
std::optional<Path> marker_in_the_way(const Path& lock, const Path& own, File::Lock kind) {
  for (const auto& name : list_folder(lock.parent_path())) {
    const auto fields = split_exactly(name, '~');
    if (fields.size() != 5 || fields[0] != lock.filename() || name == own.filename()) {
      continue;
    }
    if (fields[2] == host_name() && !process_exists(parse_number(fields[3]).value_or(0))) {
      remove_file(lock.parent_path() / name);
    } else if (kind == File::Lock::exclusive || fields[1] == "exclusive") {
      return lock.parent_path() / name;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<FileLock> FileLock::try_take(const Path& path, File::Lock kind, Path& obstacle) {
  make_folders(path.parent_path());
  auto file = File::open_to_lock(path);
  const auto outcome = file.try_lock(kind);
  if (outcome == File::LockOutcome::busy) {
    return std::nullopt;
  }
  std::unique_ptr<Discarded> marker;
  if (outcome == File::LockOutcome::unsupported) {
    marker = std::make_unique<Discarded>(marker_for(path, kind));
    File::create(marker->path());
    if (const auto other = marker_in_the_way(path, marker->path(), kind)) {
      obstacle = *other;
      return std::nullopt;
    }
  }
  return file.is_still_at_its_path() ? std::optional(FileLock(std::move(file), std::move(marker))) : std::nullopt;
}

FileLock FileLock::take(const Path& path, File::Lock kind, const std::string& purpose, Reporter& reporter,
                        const Cancel& cancel) {
  using namespace std::chrono_literals;
  constexpr int most_races = 100;
  const auto deadline = std::chrono::steady_clock::now() + 2h;
  bool is_announced = false;
  for (int races = 0; std::chrono::steady_clock::now() < deadline;) {
    Path obstacle;
    try {
      if (auto lock = try_take(path, kind, obstacle)) {
        return std::move(*lock);
      }
    } catch (const Error& error) {
      // The last holder may be deleting the file and its folders while we make and open them.
      if (error.os_reason != std::errc::no_such_file_or_directory || ++races == most_races) {
        throw;
      }
      continue;
    }
    races = 0;
    if (!std::exchange(is_announced, true)) {
      reporter.info("waiting for another cudaup that is " + purpose +
                    (obstacle.empty() ? "" : "; if none is, delete " + display(obstacle)));
    }
    // Two that keep seeing each other's markers must fall out of step.
    cancel.sleep(obstacle.empty() ? 10ms : 10ms * (1 + std::random_device()() % 10));
  }
  throw Error(Fault::other, "gave up waiting for another cudaup that is " + purpose,
              "stop the process that holds " + display(path) + ", then run the command again");
}

}  // namespace cudaup::os
