#include "store/acquire.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "catalog/libraries.hpp"
#include "fetch/download.hpp"
#include "fetch/spool.hpp"
#include "os/files.hpp"
#include "os/lock.hpp"
#include "os/machine.hpp"
#include "store/environment_wheel.hpp"
#include "store/link_parts.hpp"
#include "unpack/unpack.hpp"

namespace cudaup {
namespace {

// What unpacking one archive takes on one core: a dictionary of 8 MiB, and buffers.
constexpr std::uint64_t memory_for_large = 32 * mebibyte;
constexpr std::uint64_t memory_for_small = 16 * mebibyte;

// One archive, and the components that wait for it: several only for an installer.
struct Job {
  std::vector<Acquired*> parts;
  std::shared_ptr<Progress> progress;

  [[nodiscard]] const Component& first() const { return parts.front()->component; }
  [[nodiscard]] const Archive& archive() const { return first().carrier(); }
  // Stubs are made of the libraries, so those are kept where the whole archive has to be fetched.
  [[nodiscard]] Filter filter_of_whole() const {
    return first().filter == Filter::link_only ? Filter::no_static : first().filter;
  }
};

class BytesData : public MemberData {
 public:
  explicit BytesData(std::string_view bytes) : rest_(bytes) {}

  std::size_t read(std::span<char> buffer) override {
    const auto count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

class Pipeline {
 public:
  Pipeline(const Supply& supply, std::size_t cores) : supply_(supply), pool_(cores), large_archives_(cores + 1) {}

  // `rank` is the job's place by size.
  void run(const Job& job, std::size_t rank, const Cancel& cancel) {
    const auto& store = supply_.store;
    const auto lock = os::FileLock::take(store.work_for(job.archive(), "lock"), os::File::Lock::exclusive,
                                         "fetching " + job.progress->name, supply_.reporter, cancel);
    // Look again now that we hold the lock: whoever had it was fetching this same archive.
    if (std::ranges::any_of(job.parts, [&](Acquired* part) { return !take_from_store(*part); })) {
      const os::Discarded staging(store.work_for(job.archive(), "staging"));
      if (!job.first().comes_by_ranges() || !fetch_by_ranges(job, staging.path(), cancel)) {
        fetch_whole(job, rank, staging.path(), cancel);
      }
    }

    job.progress->done = true;
  }

 private:
  bool fetch_by_ranges(const Job& job, const Path& staging, const Cancel& cancel) const {
    auto parts = fetch_link_parts(job.first(), supply_.servers, *job.progress, supply_.reporter, cancel);
    if (!parts) {
      supply_.reporter.info(fmt::format("{} cannot be had in parts; fetching all {} of it", job.progress->name,
                                        human_bytes(job.archive().expected_size())));
      job.progress->size = job.archive().expected_size();
      return false;
    }
    parts->files[taken_file] = parts->digest.hex();
    os::remove_all(staging);
    const auto as_it_is = [&](std::string_view path) { return Place{job.first().name, std::string(path)}; };
    StagedFiles staged(staging, as_it_is, StagedFiles::Defects::refused_anywhere, supply_.store.has_read_only_files(),
                       largest_archive);
    Buffer buffer;
    for (const auto& [path, bytes] : parts->files) {
      BytesData data(bytes);
      const bool is_library = job.archive().is_wheel() && path.starts_with("lib/");
      staged.add(Member::describe(path, mode_of_file | (is_library ? 0111U : 0), bytes.size()), data, buffer);
    }
    publish(job, Filter::link_only, staging, staged.finish());
    return true;
  }

  void fetch_whole(const Job& job, std::size_t rank, const Path& staging, const Cancel& cancel) {
    StagedComponents staged;
    download(job.archive(), supply_.store.work_for(job.archive(), "part"),
             supply_.servers.address_of(job.archive(), cancel), *job.progress, supply_.reporter, cancel,
             [&](Source& source, const Cancel& stop) {
               const bool is_large = job.archive().expected_size() > 4 * mebibyte;
               const auto turn = is_large ? large_archives_.take(1, rank, stop) : nullptr;
               const auto memory = pool_.memory.take(is_large ? memory_for_large : memory_for_small, rank, stop);
               staged = stage(job, source, staging, stop);
             });
    publish(job, job.archive().is_installer() ? Filter::none : job.filter_of_whole(), staging, std::move(staged));
  }

  bool take_from_store(Acquired& part) const {
    auto entry = supply_.store.find(part.component, supply_.trust);
    if (entry) {
      part.entry = std::move(*entry);
    }
    return entry.has_value();
  }

  StagedComponents stage(const Job& job, Source& source, const Path& folder, const Cancel& cancel) {
    os::remove_all(folder);
    os::make_folders(folder);
    const auto& layout = filter_rules_for(job.archive());
    return unpack(source,
                  {.archive = job.archive(),
                   .components = map_to(job.parts, [](const Acquired* part) { return part->component.name; }),
                   .keeps = [&](std::string_view path) { return layout.keeps(path, job.filter_of_whole()); },
                   .folder = folder,
                   .read_only = supply_.store.has_read_only_files(),
                   .pool = pool_,
                   .progress = *job.progress,
                   .reporter = supply_.reporter},
                  cancel);
  }

  void publish(const Job& job, Filter filter, const Path& staging, StagedComponents staged) const {
    const auto is_library = [](const FileRecord& file) { return file.path.starts_with("lib/"); };
    if (job.archive().is_wheel() && std::ranges::none_of(staged[job.first().name], is_library)) {
      throw Error(Fault::integrity, "its wheel holds no library",
                  "tell whoever runs the index, or add --source redist");
    }
    if (staged.empty() && job.first().filter == Filter::none) {
      throw Error(Fault::integrity, "it holds no files under a top folder", "tell whoever runs the mirror");
    }
    for (const auto* part : job.parts) {
      staged.try_emplace(part->component.name);  // A filter can leave nothing.
    }
    for (auto& [name, files] : staged) {
      const Component stored{.name = name, .archive = job.archive(), .filter = filter};
      // An installer's other components may be there already, and in use.
      auto entry = job.archive().is_installer() ? supply_.store.find(stored, supply_.trust) : std::nullopt;
      if (!entry) {
        entry = supply_.store.publish(stored, staging / name, std::move(files));
      }
      for (auto* part : job.parts) {
        if (part->component.name == stored.name) {
          part->entry = *entry;
        }
      }
    }
  }

  const Supply& supply_;
  DecodePool pool_;
  Budget large_archives_;  // how many are decoded at once; the largest go first
};

std::vector<Job> jobs_for(std::vector<Acquired>& parts) {
  std::vector<Job> jobs;
  for (auto& part : parts) {
    const auto& archive = part.component.carrier();
    if (!part.entry.folder.empty()) {
      continue;
    }
    if (auto* job = find_first(jobs, [&](const Job& j) { return archive.is_installer() && j.archive() == archive; })) {
      job->parts.push_back(&part);
    } else {
      jobs.push_back({{&part}, nullptr});
    }
  }
  std::stable_sort(jobs.begin(), jobs.end(),
                   [](const Job& a, const Job& b) { return a.first().download_size() > b.first().download_size(); });
  return jobs;
}

Error explain(const Error& error, const Job& job) {
  Error result = error.within("cannot install " + job.progress->name);
  const auto& product = job.first().manifest.product;
  const auto* library = product == toolkit_product ? nullptr : library_named(product);
  if (error.fault == Fault::integrity && library != nullptr && !library->digest_note.empty() &&
      !job.archive().is_wheel()) {
    result.hint = library->digest_note;
  }
  if (error.fault == Fault::network && job.archive().is_wheel() && !job.first().is_locked) {
    result.detail = Detail::wheel_unavailable;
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

std::vector<Acquired> acquire(const std::vector<Component>& components, const Supply& supply) {
  auto parts = map_to(components, [](const Component& component) { return Acquired{component, {}}; });
  parallel_for(parts.size(), os::core_count(), Cancel::root(), [&](std::size_t index, const Cancel& /*cancel*/) {
    auto& part = parts[index];
    if (part.component.is_from_environment()) {
      part = {part.component, entry_in_environment(part.component), true};
      return;
    }
    auto entry = supply.store.find(part.component, supply.trust);
    for (auto other = supply.fallbacks.begin(); !entry && other != supply.fallbacks.end(); ++other) {
      entry = other->find(part.component, supply.trust);
      part.is_borrowed = entry.has_value();
    }
    part.entry = std::move(entry).value_or(StoreEntry{});
  });
  auto jobs = jobs_for(parts);
  if (jobs.empty()) {
    return parts;
  }

  // Manifests give no unpacked sizes. Archives unpack to 2 to 4 times theirs, and are kept until they are verified.
  // The low estimate decides, so that an install that fits is not refused.
  std::uint64_t download_size = 0;
  std::uint64_t least_space = 0;
  for (const auto& job : jobs) {
    const auto size = job.first().download_size();
    download_size += size;
    least_space += size * (job.first().filter == Filter::none ? 3 : 2) -
                   std::min(size, Spool::resumable(supply.store.work_for(job.archive(), "part")));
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
    const auto name = job.archive().is_installer() ? "installer" : job.first().name;
    job.progress = supply.reporter.track(name + " " + job.first().version, job.first().download_size());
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
  for (auto& part : parts) {
    if (!part.entry.verify()) {
      throw Error(Fault::integrity, "something changed the store's " + part.component.name + " during the install",
                  "run the command again");
    }
  }

  return parts;
}

void require_space(const Path& folder, std::uint64_t needed) {
  if (const auto free = os::free_space(folder); free < needed) {
    throw Error(Fault::other, "there is not enough space for " + os::display(folder),
                "free some with `cudaup remove` and `cudaup gc`, select fewer components, or add --no-static")
        .because(fmt::format("it needs at least {} and has {} free", human_bytes(needed), human_bytes(free)));
  }
}

}  // namespace cudaup
