#include "source/acquire.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "catalog/libraries.hpp"
#include "fetch/download.hpp"
#include "fetch/spool.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/machine.hpp"
#include "source/installed_wheel.hpp"
#include "source/supplier.hpp"
#include "unpack/unpack.hpp"

namespace cudaup {
namespace {

// What unpacking one archive takes on one core: a dictionary of 8 MiB, and buffers.
constexpr std::uint64_t memory_for_large = 32 * mebibyte;
constexpr std::uint64_t memory_for_small = 16 * mebibyte;

// One archive, and the components that wait for it: several only for an installer.
struct Job {
  [[nodiscard]] const Piece& first() const { return *pieces.front(); }
  [[nodiscard]] const Archive& archive() const { return file_of(first().part.source); }
  [[nodiscard]] const Supplier& supplier() const { return supplier_of(first().part.source); }
  [[nodiscard]] std::uint64_t download_size() const { return supplier().download_size(first()); }

  std::vector<Acquired*> pieces;
  std::shared_ptr<Progress> progress;
};

StoreKey store_key_of(const Piece& piece) {
  return supplier_of(piece.part.source).store_key(piece);
}

class Pipeline {
 public:
  Pipeline(const Supply& supply, std::size_t cores) : supply_(supply), pool_(cores), large_archives_(cores + 1) {}

  // `rank` is the job's place by size.
  void run(const Job& job, std::size_t rank, const Cancel& cancel) {
    const auto& store = supply_.store;
    const auto lock = os::FileLock::take(store.work_for(store_key_of(job.first()), "lock"), os::File::Lock::exclusive,
                                         "fetching " + job.progress->name, supply_.reporter, cancel);
    // Look again now that we hold the lock: whoever had it was fetching this same archive.
    if (std::ranges::any_of(job.pieces, [&](Acquired* piece) { return !take_from_store(*piece); })) {
      const os::Discarded staging(store.work_for(store_key_of(job.first()), "staging"));
      os::remove_all(staging.path());
      const auto unpack_whole = [&](const Contents& contents) {
        return download_and_unpack(job, contents, rank, staging.path(), cancel);
      };
      if (auto fetched = job.supplier().fetch(
              {job.first(), staging.path(), store.work_for(store_key_of(job.first()), "range.part"),
               store.has_read_only_files(), unpack_whole, supply_.servers, *job.progress, supply_.reporter, cancel})) {
        publish(job, staging.path(), std::move(*fetched));
      }
    }
    job.progress->done = true;
  }

 private:
  StagedComponents download_and_unpack(const Job& job, const Contents& contents, std::size_t rank, const Path& staging,
                                       const Cancel& cancel) {
    const auto& archive = job.archive();
    const auto& layout = filter_rules_for(archive);
    std::atomic<bool> has_files = false;
    const auto keeps = [&](std::string_view path) {
      has_files = true;
      return layout.keeps(path, contents);
    };
    const UnpackJob unpacking{
        .archive = archive,
        .components = map_to(job.pieces, [](const Acquired* piece) { return piece->component.name; }),
        .keeps = keeps,
        .folder = staging,
        .read_only = supply_.store.has_read_only_files(),
        .pool = pool_,
        .progress = *job.progress,
        .reporter = supply_.reporter};
    StagedComponents staged;
    download(archive, supply_.store.work_for(store_key_of(job.first()), "part"),
             supply_.servers.address_of(archive, cancel), *job.progress, supply_.reporter, cancel,
             [&](ByteSource& source, const Cancel& stop) {
               const bool is_large = archive.expected_size() > 4 * mebibyte;
               const auto turn = is_large ? large_archives_.take(1, rank, stop) : nullptr;
               const auto memory = pool_.memory.take(is_large ? memory_for_large : memory_for_small, rank, stop);
               os::remove_all(staging);
               os::make_folders(staging);
               staged = unpack(source, unpacking, stop);
             });
    if (!has_files && staged.empty()) {
      throw Error(Fault::integrity, "it holds no files under a top folder", "tell whoever runs the mirror");
    }
    return staged;
  }

  bool take_from_store(Acquired& piece) const {
    auto entry = supply_.store.find(store_key_of(piece), supply_.trust);
    if (entry) {
      piece.entry = std::move(*entry);
    }
    return entry.has_value();
  }

  void publish(const Job& job, const Path& staging, Fetched fetched) const {
    for (const auto* piece : job.pieces) {
      fetched.files.try_emplace(piece->component.name);  // A filter can leave nothing.
    }
    for (auto& [name, files] : fetched.files) {
      const StoreKey key{job.archive(), name, fetched.contents, {}, store_key_of(job.first()).member};
      // An installer's other components may be there already, and in use.
      auto entry = job.supplier().yields_several() ? supply_.store.find(key, supply_.trust) : std::nullopt;
      if (!entry) {
        entry = supply_.store.publish(key, staging / name, std::move(files));
      }
      for (auto* piece : job.pieces) {
        if (piece->component.name == key.component) {
          piece->entry = *entry;
        }
      }
    }
  }

  const Supply& supply_;
  DecodePool pool_;
  Budget large_archives_;  // how many are decoded at once; the largest go first
};

std::vector<Job> jobs_for(std::vector<Acquired>& pieces) {
  std::vector<Job> jobs;
  for (auto& piece : pieces) {
    const auto is_shared = [&](const Job& job) {
      return job.supplier().yields_several() && job.archive() == file_of(piece.part.source);
    };
    if (!piece.entry.folder.empty()) {
      continue;
    }
    if (auto* job = find_first(jobs, is_shared)) {
      job->pieces.push_back(&piece);
    } else {
      jobs.push_back({{&piece}, nullptr});
    }
  }
  std::stable_sort(jobs.begin(), jobs.end(),
                   [](const Job& a, const Job& b) { return a.download_size() > b.download_size(); });
  return jobs;
}

Error explain(const Error& error, const Job& job) {
  Error result = error.within("cannot install " + job.progress->name);
  const auto& product = job.first().component.manifest.product;
  const auto* library = product == toolkit_product ? nullptr : library_named(product);
  if (error.fault == Fault::integrity && library != nullptr && !library->digest_note.empty() &&
      !job.archive().is_wheel()) {
    result.hint = library->digest_note;
  }
  if (error.fault == Fault::network && job.archive().is_wheel() && !job.first().component.archive.is_wheel()) {
    result.hint += "; --source redist does without wheels";
  }
  return result;
}

void run_all(const std::vector<Job>& jobs, const Supply& supply, std::size_t cores, std::size_t at_once) {
  Pipeline pipeline(supply, cores);
  parallel_for(jobs.size(), at_once, Cancel::root(), [&](std::size_t rank, const Cancel& cancel) {
    const auto run = [&] {
      try {
        pipeline.run(jobs[rank], rank, cancel);
      } catch (...) {
        throw explain(Error::current(), jobs[rank]);
      }
    };
    // The largest archive sets the finishing time, so all else gives way to it. That cannot be undone, hence a thread
    // for each of those.
    const auto run_behind = [&] {
      os::lower_thread_priority();
      run();
    };
    ThreadGroup own(cancel);
    if (rank == 0 || at_once == 1 || !own.try_start(run_behind)) {
      run();
    }
    own.finish();
  });
}

}  // namespace

std::vector<Acquired> acquire(const std::vector<Piece>& wanted, const Supply& supply) {
  auto pieces = map_to(wanted, [](const Piece& piece) { return Acquired{piece}; });
  parallel_for(pieces.size(), os::core_count(), Cancel::root(), [&](std::size_t index, const Cancel& /*cancel*/) {
    auto& piece = pieces[index];
    auto entry = supplier_of(piece.part.source).find_outside_store(piece);
    piece.is_borrowed = entry.has_value();
    if (!entry) {
      entry = supply.store.find(store_key_of(piece), supply.trust);
    }
    for (auto other = supply.fallbacks.begin(); !entry && other != supply.fallbacks.end(); ++other) {
      entry = other->find(store_key_of(piece), supply.trust);
      piece.is_borrowed = entry.has_value();
    }
    piece.entry = std::move(entry).value_or(StoreEntry{});
  });
  auto jobs = jobs_for(pieces);
  if (jobs.empty()) {
    return pieces;
  }

  // Manifests give no unpacked sizes. Archives unpack to 2 to 4 times theirs, and are kept until they are verified.
  // The low estimate decides, so that an install that fits is not refused.
  std::uint64_t download_size = 0;
  std::uint64_t least_space = 0;
  for (const auto& job : jobs) {
    const auto size = job.download_size();
    download_size += size;
    least_space += size * (job.first().part.contents.static_libraries ? 3 : 2) -
                   std::min(size, Spool::resumable(supply.store.work_for(store_key_of(job.first()), "part")));
  }
  require_space(supply.store.root(), least_space);
  const auto was_free = os::free_space(supply.store.root());
  const bool is_installer = jobs.front().archive().is_installer();
  supply.reporter.info(is_installer ? fmt::format("fetching about {}: this release comes only as one installer, which "
                                                  "is unpacked and not run",
                                                  human_bytes(download_size))
                                    : fmt::format("fetching {} in {} archive{}", human_bytes(download_size),
                                                  jobs.size(), jobs.size() == 1 ? "" : "s"));
  for (auto& job : jobs) {
    const auto* member = member_of(job.first().part.source);
    const auto name = job.archive().is_installer() ? "installer"
                      : member != nullptr          ? std::string(name_of(member->place))
                                                   : job.first().component.name;
    job.progress = supply.reporter.track(name + " " + job.first().component.version, job.download_size());
  }

  os::require_own_folder(supply.store.work());
  try {
    const auto cores = threads_within_budget(os::core_count(), memory_for_large);
    run_all(jobs, supply, cores, threads_within_budget(downloads_at_once, 8 * mebibyte));
  } catch (Error& error) {
    if (error.is_disk_full()) {
      error.causes.push_back(fmt::format("it needs more than the {} that were free; allow {}", human_bytes(was_free),
                                         human_bytes(std::max(5 * download_size, 2 * was_free))));
    }
    if (error.detail != Detail::out_of_resources) {
      throw;
    }
    supply.reporter.info(error.summary() + "; going on with one archive at a time");
    run_all(jobs, supply, 1, 1);
  }
  // Some were found long ago, before the downloads.
  for (auto& piece : pieces) {
    if (!piece.entry.verify()) {
      throw Error(Fault::integrity, "something changed the store's " + piece.component.name + " during the install",
                  "run the command again");
    }
  }

  return pieces;
}

void require_space(const Path& folder, std::uint64_t needed) {
  if (const auto free = os::free_space(folder); free < needed) {
    throw Error(Fault::other, "there is not enough space for " + os::display(folder),
                "free some with `cudaup remove` and `cudaup gc`, or select fewer components")
        .because(fmt::format("it needs at least {} and has {} free", human_bytes(needed), human_bytes(free)));
  }
}

}  // namespace cudaup
