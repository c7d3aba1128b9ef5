#include "bundle/reader.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "base/channel.hpp"
#include "base/parallel.hpp"
#include "bundle/index.hpp"
#include "bundle/zstd_frames.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "toolkit/placement.hpp"
#include "unpack/buffer.hpp"
#include "unpack/memory_budget.hpp"
#include "unpack/unpack_limits.hpp"

namespace cudaup {
namespace {

struct PackedFrame {
  std::size_t number;
  std::uint64_t offset;  // in the tar
  std::string bytes;
};

// Writes the files that lie in a frame. Frames may come in any order, from any thread.
class FrameUnpacker {
 public:
  FrameUnpacker(const BundleIndex& index, Path root, bool read_only)
      : index_(index), root_(std::move(root)), read_only_(read_only) {}

  void unpack(std::uint64_t begin, std::size_t size, const Buffer& buffer) {
    const auto& offsets = index_.offsets;
    auto i = static_cast<std::size_t>(std::lower_bound(offsets.begin(), offsets.end(), begin) - offsets.begin());
    if (i > 0 && offsets[i - 1] + index_.files[i - 1].size > begin) {
      --i;
    }
    for (; i < offsets.size() && offsets[i] < begin + size; ++i) {
      const auto& record = index_.files[i];
      const auto from = std::max(offsets[i], begin);
      const auto bytes = buffer.first(size).substr(from - begin, offsets[i] + record.size - from);
      if (record.link) {
        continue;
      }
      if (bytes.size() == record.size && record.size < large_file) {
        write_recorded_file(root_ / record.path, bytes, record, read_only_);
      } else {
        write_part(i, from - offsets[i], bytes);
      }
    }
  }

 private:
  struct OpenFile {
    os::File file;
    std::uint64_t missing;
  };

  void write_part(std::size_t number, std::uint64_t offset, std::string_view bytes) {
    const auto& record = index_.files[number];
    std::unique_lock lock(mutex_);
    auto found = open_.find(number);
    if (found == open_.end()) {
      auto file = os::File::create(root_ / record.path, {record.executable, read_only_});
      file.prefer_unbuffered(record.size);
      found = open_.emplace(number, OpenFile{std::move(file), record.size}).first;
    }
    lock.unlock();
    auto& [file, missing] = found->second;
    constexpr auto page = os::File::unbuffered_alignment;
    const auto whole_pages = offset + bytes.size() == record.size ? bytes.size() / page * page : bytes.size();
    file.write_at(offset, bytes.substr(0, whole_pages));
    if (whole_pages < bytes.size()) {
      const Buffer tail(page);
      write_tail(file, offset + whole_pages, tail, bytes.copy(tail.data(), page, whole_pages));
    }
    lock.lock();
    missing -= bytes.size();
    if (missing == 0) {
      finish_recorded_file(file, record);
      open_.erase(found);
    }
  }

  const BundleIndex& index_;
  Path root_;
  bool read_only_;
  std::mutex mutex_;
  std::map<std::size_t, OpenFile> open_;
};

// Cuts the arriving bytes into the header, the index and the frames.
class Restorer : public Receiver {
 public:
  Restorer(const BundleSource& source, TreeInstaller& installer, const Destination& destination, Reporter& reporter)
      : source_(source), installer_(installer), destination_(destination), reporter_(reporter) {}

  std::pair<std::uint64_t, std::uint64_t> wanted() override { return {position_, 0}; }

  void begin(std::optional<std::uint64_t> size, bool /*has_ranges*/) override { size_ = size; }

  // A reply that is as long as it said is the whole file, and then it is the bundle that is short.
  [[nodiscard]] bool is_satisfied() const override { return expected_ == 0 || position_ == size_; }

  bool take(std::string_view bytes) override {
    position_ += bytes.size();
    if (source_.sha256) {
      hasher_.add(bytes);
    }
    while (!bytes.empty() && !is_needless()) {
      if (expected_ == 0) {
        throw damaged_bundle("there is more behind its last frame");
      }
      const auto piece = bytes.substr(0, expected_ - current_.size());
      current_ += piece;
      bytes.remove_prefix(piece.size());
      if (current_.size() == expected_) {
        expected_ = finish_part();
        current_.clear();
        current_.reserve(expected_);
      }
    }
    if (progress_) {
      progress_->downloaded = position_;
    }
    return !is_needless() || source_.sha256;
  }

  Toolkit restore() {
    workers_.run([&] {
      Fetcher(source_.place, reporter_).fetch("", *this, workers_.cancel());
      frames_.close();
    });
    workers_.finish();
    if (const auto actual = source_.sha256 ? std::optional(hasher_.finish()) : std::nullopt; actual != source_.sha256) {
      throw damaged_bundle(fmt::format("its SHA-256 is {} instead of {}", actual->hex(), source_.sha256->hex()));
    }
    if (is_needless()) {
      return *tree_->current();
    }
    if (expected_ != 0) {
      throw damaged_bundle("it ends early");
    }
    std::vector<Addition> links;
    for (const auto& file : index_->files) {
      if (file.link) {
        links.push_back({file});
      }
    }
    place(links, tree_->folder(), Sharing::none, false);
    progress_->done = true;
    const auto current = tree_->current();
    const auto receipt = current ? static_cast<const Receipt&>(*current) : index_->receipt;
    tree_->prepare(receipt, destination_.owner,
                   preferred_older_trees(current, receipt.selection, destination_, installer_.home()));
    return tree_->commit();
  }

 private:
  // The tree already has all that the bundle holds.
  [[nodiscard]] bool is_needless() const { return is_needless_; }

  // Gives the size of the next part, or zero after the last.
  std::size_t finish_part() {
    if (!std::exchange(has_header_, true)) {
      return BundleIndex::size_after(current_);
    }
    if (!index_) {
      start();
    } else {
      const auto offset = std::exchange(tar_position_, tar_position_ + index_->frames[next_frame_].size);
      frames_.push({next_frame_++, offset, std::exchange(current_, spares_.take())}, workers_.cancel());
    }
    return next_frame_ < index_->frames.size() ? index_->frames[next_frame_].packed_size : 0;
  }

  // Those that a tree with missing files has beyond the bundle's.
  FileList files_that_stay() {
    const auto& current = tree_->current();
    if (!current || current->selection.key() == index_->receipt.selection.key()) {
      return {};
    }
    std::unordered_set<std::string_view> brought;
    for (const auto& file : index_->files) {
      brought.insert(file.path);
    }
    auto files = current->files();
    std::erase_if(files, [&](const FileRecord& file) { return brought.contains(file.path); });
    if (const auto* lost =
            find_first(files, [&](const FileRecord& file) { return !os::status(current->root / file.path); })) {
      throw Error(Fault::integrity,
                  os::display(current->root / lost->path) + " is missing, and the bundle does not have it",
                  "restore it with `cudaup verify --repair`");
    }
    return files;
  }

  void start() {
    const auto& index = index_.emplace(BundleIndex::read(current_));
    source_.check(index.receipt.selection);
    if (!os::has_posix_files() &&
        std::ranges::any_of(index.files, [](const FileRecord& file) { return file.link.has_value(); })) {
      throw Error(Fault::input, "the bundle holds symbolic links, which this system does not make",
                  "restore it on Linux");
    }
    tree_ = installer_.open_tree(index.receipt.selection, destination_, Arrival::whole_tree);
    is_needless_ = tree_->current() && find_missing(*tree_->current()).empty();
    if (is_needless()) {
      return;
    }
    std::uint64_t packed_size = BundleIndex::header_size + current_.size();
    std::uint64_t size = 0;
    for (const auto& frame : index.frames) {
      packed_size += frame.packed_size;
      size += frame.size;
    }
    require_space(tree_->root(), size);
    progress_ = reporter_.track("bundle of CUDA " + index.receipt.selection.release.text(), packed_size);
    tree_->begin(files_that_stay(), index.files);
    unpacker_.emplace(index, tree_->folder(),
                      destination_.prefix() == nullptr && !std::holds_alternative<Workspace>(destination_.owner));
    // Twice the cores, as each thread also waits for its writes.
    const auto threads = std::min<std::size_t>({2 * os::core_count(), 32, index.frames.size()});
    workers_.start_up_to(threads_within_budget(threads, 12 * mebibyte), [this] { work(); });
  }

  void work() {
    ZstdDecoder decoder;
    const Buffer buffer(BundleIndex::largest_frame);
    while (auto frame = frames_.pop(workers_.cancel())) {
      const auto size = index_->frames[frame->number].size;
      try {
        decoder.decode(frame->bytes, buffer.all().first(size));
      } catch (const Error& error) {
        throw damaged_bundle(fmt::format("frame {}: {}", frame->number, error.message));
      }
      progress_->unpacked += frame->bytes.size();
      spares_.give_back(std::move(frame->bytes));
      unpacker_->unpack(frame->offset, size, buffer);
    }
  }

  const BundleSource& source_;
  TreeInstaller& installer_;
  const Destination& destination_;
  Reporter& reporter_;
  Sha256Hasher hasher_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  std::string current_;
  std::size_t expected_ = BundleIndex::header_size;
  bool has_header_ = false;
  bool is_needless_ = false;
  std::size_t next_frame_ = 0;
  std::uint64_t tar_position_ = 0;
  std::optional<BundleIndex> index_;
  std::shared_ptr<Progress> progress_;
  std::unique_ptr<TreeUpdate> tree_;
  std::optional<FrameUnpacker> unpacker_;
  Spares<std::string> spares_;
  Channel<PackedFrame> frames_{4};
  ThreadGroup workers_{Cancel::root()};
};

}  // namespace

Toolkit restore_bundle(const BundleSource& source, TreeInstaller& installer, const Destination& destination,
                       Reporter& reporter) {
  auto toolkit = Restorer(source, installer, destination, reporter).restore();
  installer.finish(toolkit, destination);
  return toolkit;
}

}  // namespace cudaup
