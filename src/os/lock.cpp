#include "os/lock.hpp"

#include "base/error.hpp"
#include "os/files.hpp"

namespace cudaup::os {
namespace {

std::optional<File> try_once(const Path& path, File::Lock kind) {
  // The last holder may be deleting the file and its folders while we make and open them.
  constexpr int most_races = 100;
  for (int races = 0;; ++races) {
    try {
      make_folders(path.parent_path());
      auto file = File::open_or_create(path);
      return file.try_lock(kind) && file.is_still_at_its_path() ? std::optional(std::move(file)) : std::nullopt;
    } catch (const Error& error) {
      if (error.os_reason != std::errc::no_such_file_or_directory || races == most_races) {
        throw;
      }
    }
  }
}

}  // namespace

File lock_file(const Path& path, File::Lock kind, const std::string& purpose, Reporter& reporter,
               const Cancel& cancel) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 2h;
  for (bool announced = false; std::chrono::steady_clock::now() < deadline; announced = true) {
    if (auto file = try_once(path, kind)) {
      return std::move(*file);
    }
    if (!announced) {
      reporter.info("waiting for another cudaup that is " + purpose);
    }
    cancel.sleep(10ms);
  }
  throw Error(Fault::other, "gave up waiting for another cudaup that is " + purpose,
              "stop the process that holds " + display(path) + ", then run the command again");
}

void remove_locked_folder(File lock) {
  const auto path = lock.path();
  {
    // Windows may keep a deleted file in its folder until it is closed.
    const File held = std::move(lock);
    for (const auto& name : list_folder(path.parent_path())) {
      if (name != path.filename()) {
        os::remove_all(path.parent_path() / name);
      }
    }
    remove_file(path);
  }
  remove_if_empty(path.parent_path());
}

}  // namespace cudaup::os
