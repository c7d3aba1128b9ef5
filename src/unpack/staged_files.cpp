#include "unpack/staged_files.hpp"

#include <deque>
#include <future>

#include "base/digest.hpp"
#include "base/safe_path.hpp"
#include "os/files.hpp"
#include "unpack/memory_budget.hpp"
#include "unpack/unpack_limits.hpp"

namespace cudaup {
namespace {

constexpr std::size_t write_size = 2 * mebibyte;
// What a member costs on disk even when it is empty, so that a flood of them meets the limit too.
constexpr std::uint64_t member_overhead = 1024;

// An unbuffered write waits for the disk. For a file that may set the finishing time, other threads do the waiting.
// Several writes are under way at once, as a library has stretches that decode far faster than one write ends.
class WriteBehind {
 public:
  WriteBehind(const os::File& file, std::uint64_t size) : file_(file), depth_(depth_for(size)) {}

  // Takes a full buffer, and leaves one to fill.
  void write(std::uint64_t offset, Buffer& buffer) {
    if (depth_ == 0) {
      file_.write_at(offset, buffer.first(write_size));
      return;
    }
    auto full = std::exchange(buffer, pending_.size() < depth_ ? Buffer(write_size) : finish_oldest());
    const auto bytes = full.first(write_size);
    // Where no thread can be started, the write is done when it is waited for.
    pending_.push_back({std::move(full), std::async(std::launch::async | std::launch::deferred,
                                                    [this, offset, bytes] { file_.write_at(offset, bytes); })});
  }

  void finish() {
    while (!pending_.empty()) {
      finish_oldest();
    }
  }

 private:
  struct Write {
    Buffer buffer;
    std::future<void> done;  // last, as its destructor waits for the write
  };

  static std::size_t depth_for(std::uint64_t size) {
    constexpr std::size_t deepest = 8;
    return size >= 256 * mebibyte ? threads_within_budget(deepest, 64 * mebibyte) : size >= 32 * mebibyte ? 1 : 0;
  }

  Buffer finish_oldest() {
    auto oldest = std::move(pending_.front());
    pending_.pop_front();
    oldest.done.get();
    return std::move(oldest.buffer);
  }

  const os::File& file_;
  std::size_t depth_;
  std::deque<Write> pending_;
};

}  // namespace

StagedFiles::StagedFiles(Path folder, Router router, Defects defects, bool read_only, std::uint64_t size_limit)
    : folder_(std::move(folder)),
      router_(std::move(router)),
      defects_(defects),
      read_only_(read_only),
      size_limit_(size_limit) {}

void StagedFiles::add(const Member& member, MemberData& data, Buffer& buffer) {
  using enum Member::Type;
  std::unique_lock lock(mutex_);
  size_ += std::min(member.size, size_limit_) + member_overhead + member.path.size();
  if (size_ > size_limit_) {
    throw too_large(size_limit_);
  }
  const auto place = member.type == folder ? std::nullopt : router_(member.path);
  if (member.defect && (place || defects_ == Defects::refused_anywhere)) {
    throw Error(*member.defect);
  }
  if (!place) {
    return;
  }
  if (member.type == hard_link) {
    add_hard_link(*place, router_(safe_path(member.target)).value_or(Place{}));
    return;
  }
  const auto path = reserve(*place);
  FileRecord record{.path = place->path};
  if (member.type == link) {
    record.link = link_destination(place->path, member.target);
  } else {
    lock.unlock();
    record.checksum = write(member, path, data, buffer);
    record.size = member.size;
    record.executable = member.executable;
    record.modified = member.modified;
    lock.lock();
  }
  parts_[place->component].files.emplace(place->path, std::move(record));
}

Path StagedFiles::reserve(const Place& place) {
  const auto root = files_in(folder_ / place.component);
  if (!parts_.contains(place.component)) {
    os::make_folders(root);
  }
  for (const auto& added : parts_[place.component].paths.add(place.path)) {
    os::make_folders(root / added);
  }
  return root / place.path;
}

void StagedFiles::add_hard_link(const Place& place, const Place& existing) {
  const auto part = parts_.find(existing.component);
  if (part == parts_.end() || !part->second.files.contains(existing.path) ||
      part->second.files.at(existing.path).link) {
    throw refused_content(quote(place.path) + " is a hard link to something that is not a file of the archive");
  }
  FileRecord record = part->second.files.at(existing.path);
  record.path = place.path;
  const auto from = files_in(folder_ / existing.component) / existing.path;
  if (const auto to = reserve(place); !os::try_hard_link(from, to)) {
    os::File::create(to, {record.executable, read_only_}).copy_from(os::File::open(from));
  }
  parts_[place.component].files.emplace(place.path, std::move(record));
}

std::uint64_t StagedFiles::write(const Member& member, const Path& path, MemberData& data, Buffer& buffer) const {
  const auto file = os::File::create(path, {member.executable, read_only_});
  const bool is_large = member.size >= large_file;
  if (is_large) {
    file.prefer_unbuffered(member.size);
  }
  buffer = buffer ? std::move(buffer) : Buffer(write_size);
  WriteBehind behind(file, member.size);
  Checksummer sum;
  std::uint64_t written = 0;
  std::size_t held = 0;
  // In steps that are still in the processor's cache when they are summed.
  constexpr std::size_t step = 256 * kibibyte;
  for (std::size_t count = step; count == step && written + held <= member.size;) {
    count = data.read(buffer.all().subspan(held, step));
    sum.add({buffer.data() + held, count});
    held += count;
    if (held == write_size) {
      behind.write(written, buffer);
      written += std::exchange(held, 0);
    }
  }
  behind.finish();
  if (written + held != member.size) {
    throw refused_content(quote(member.path) + " is not of the size that the archive gives");
  }
  if (held > 0 && is_large) {
    write_tail(file, written, buffer, held);
  } else if (held > 0) {
    file.write_at(0, buffer.first(held));
  }
  if (member.modified) {
    file.set_modified(*member.modified);
  }
  file.begin_flush();
  return sum.finish();
}

void StagedFiles::share(const Place& from) {
  if (!parts_.contains(from.component)) {
    return;
  }
  for (auto& [component, part] : parts_) {
    if (!part.files.contains(from.path)) {
      add_hard_link({component, from.path}, from);
    }
  }
  parts_.erase(from.component);
}

void StagedFiles::clear() {
  for (const auto& [component, part] : std::exchange(parts_, {})) {
    os::remove_all(folder_ / component);
  }
  size_ = 0;
}

std::map<std::string, FileList> StagedFiles::finish() {
  std::map<std::string, FileList> lists;
  for (auto& [component, part] : parts_) {
    auto& list = lists[component];
    list.reserve(part.files.size());
    for (auto& [path, record] : part.files) {
      list.push_back(std::move(record));
    }
  }
  parts_.clear();
  return lists;
}

}  // namespace cudaup
