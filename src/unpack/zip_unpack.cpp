#include "unpack/zip_unpack.hpp"

#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "unpack/wheel_paths.hpp"
#include "unpack/zip.hpp"

namespace cudaup {
namespace {

using Item = std::pair<ZipEntry, Member>;

// Hands out a zip's entries. The directory comes last, so at first it goes by the headers between the members.
class EntryQueue {
 public:
  EntryQueue(ByteSource& source, bool is_wheel, bool may_stream)
      : source_(source), is_wheel_(is_wheel), is_streaming_(may_stream) {}

  std::optional<Item> next(const Cancel& cancel) {
    const std::lock_guard lock(mutex_);
    if (auto header = is_streaming_ ? read_zip_header(source_, next_header_, cancel) : std::nullopt) {
      entries_.push_back(std::move(header->first));
      next_header_ = header->second;
    } else if (!std::exchange(has_directory_, true)) {
      is_streaming_ = false;
      take_directory(cancel);
    }
    if (given_ == entries_.size()) {
      return std::nullopt;
    }
    const auto& entry = entries_[given_++];
    auto member = entry.member();
    if (is_wheel_ && !member.defect && member.type == Member::Type::file) {
      const auto place = paths_.place(member.path);
      member.path = place.empty() ? "unwanted" : "wheel/" + place;
      member.executable = name_of(place).find(".so") != std::string_view::npos && place.starts_with("lib/");
    }
    return std::pair(entry, std::move(member));
  }

  // Whether the directory says otherwise than the headers did, as it does of a link.
  [[nodiscard]] bool was_misled() const { return was_misled_; }

 private:
  void take_directory(const Cancel& cancel) {
    auto listed = read_zip_directory(source_, cancel);
    for (auto& entry : listed) {
      entry.mode = is_wheel_ && entry.mode != mode_of_folder ? mode_of_file : entry.mode;  // As for pip.
    }
    was_misled_ = listed.size() < entries_.size() || !std::equal(entries_.begin(), entries_.end(), listed.begin());
    if (!was_misled_) {
      entries_ = std::move(listed);
    }
  }

  ByteSource& source_;
  bool is_wheel_;
  bool is_streaming_;
  std::mutex mutex_;
  std::vector<ZipEntry> entries_;
  WheelPaths paths_;
  std::size_t given_ = 0;
  std::uint64_t next_header_ = 0;
  bool has_directory_ = false;
  bool was_misled_ = false;
};

void inflate_all(EntryQueue& queue, ByteSource& source, const UnpackJob& job, StagedFiles& staged,
                 const Cancel& cancel) {
  constexpr std::size_t most_threads = 8;
  constexpr std::size_t longest_link = 4 * kibibyte;
  // More threads than cores, as each also waits for the disk.
  std::vector<Budget::Share> further_threads;
  while (job.archive.expected_size() >= mebibyte && further_threads.size() < std::min(job.pool.cores(), most_threads)) {
    auto share = job.pool.memory.try_take(5 * mebibyte);
    if (!share) {
      break;
    }
    further_threads.push_back(std::move(share));
  }
  const auto threads = further_threads.size() + 1;
  parallel_for(threads, threads, cancel, [&](std::size_t /*thread*/, const Cancel& stop) {
    Buffer buffer;
    while (auto next = queue.next(stop)) {
      auto& [entry, member] = *next;
      ZipData data(source, entry, job.progress.unpacked, stop);
      if (member.type == Member::Type::link) {
        member.target = data.read_up_to(longest_link);
      }
      staged.add(member, data, buffer);
    }
  });
}

}  // namespace

void unpack_zip(ByteSource& source, const UnpackJob& job, StagedFiles& staged, const Cancel& cancel) {
  EntryQueue by_headers(source, job.archive.is_wheel(), true);
  inflate_all(by_headers, source, job, staged, cancel);
  if (by_headers.was_misled()) {
    staged.clear();
    job.progress.unpacked = 0;
    EntryQueue by_directory(source, job.archive.is_wheel(), false);
    inflate_all(by_directory, source, job, staged, cancel);
  }
}

}  // namespace cudaup
