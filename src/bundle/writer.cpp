#include "bundle/writer.hpp"

#include "base/channel.hpp"
#include "base/parallel.hpp"
#include "base/safe_path.hpp"
#include "bundle/index.hpp"
#include "bundle/tar_writer.hpp"
#include "bundle/zstd_frames.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "toolkit/reproducible.hpp"
#include "unpack/memory_budget.hpp"
#include "unpack/unpack_limits.hpp"

namespace cudaup {
namespace {

// Cuts a stream into frames, compresses them on every core, and appends them to a file in order.
class FrameWriter {
 public:
  FrameWriter(const os::File& file, std::vector<BundleIndex::Frame>& frames)
      : file_(file), frames_(frames), jobs_(threads()), group_(Cancel::root()) {
    group_.start_up_to(threads(), [this] { compress(); });
  }

  void write(std::string_view bytes) {
    position_ += bytes.size();
    while (!bytes.empty()) {
      const auto piece = bytes.substr(0, BundleIndex::largest_frame - current_.size());
      current_.reserve(BundleIndex::largest_frame);
      current_ += piece;
      bytes.remove_prefix(piece.size());
      if (current_.size() == BundleIndex::largest_frame) {
        cut();
      }
    }
  }

  void cut() {
    if (!current_.empty()) {
      jobs_.push({count_++, std::exchange(current_, {})}, group_.cancel());
    }
  }

  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] std::size_t room() const { return BundleIndex::largest_frame - current_.size(); }

  // Runs `produce`, which writes the stream, and waits for the last frame.
  void run(const std::function<void()>& produce) {
    group_.run([&] {
      produce();
      cut();
      jobs_.close();
    });
    group_.finish();
  }

 private:
  static std::size_t threads() {
    return threads_within_budget(std::min<std::size_t>(os::core_count(), 16), 20 * mebibyte);
  }

  void compress() {
    ZstdEncoder encoder;
    while (const auto job = jobs_.pop(group_.cancel())) {
      const auto frame = encoder.encode(job->second);
      std::unique_lock lock(mutex_);
      group_.cancel().wait(appended_, lock, [&] { return frames_.size() == job->first; });
      frames_.push_back({static_cast<std::uint32_t>(frame.size()), static_cast<std::uint32_t>(job->second.size())});
      const auto offset = std::exchange(packed_size_, packed_size_ + frame.size());
      appended_.notify_all();
      lock.unlock();
      file_.write_at(offset, frame);
    }
  }

  const os::File& file_;
  std::vector<BundleIndex::Frame>& frames_;
  std::string current_;
  std::uint64_t position_ = 0;
  std::size_t count_ = 0;
  std::mutex mutex_;
  std::condition_variable appended_;
  std::uint64_t packed_size_ = 0;
  Channel<std::pair<std::size_t, std::string>> jobs_;
  ThreadGroup group_;
};

void copy_checked(const Toolkit& toolkit, const FileRecord& file, TarWriter& tar) {
  Checksummer sum;
  const auto source = os::File::open_if_present(toolkit.root / file.path);
  if (source && source->size() == file.size) {
    os::read_pieces(*source, [&](std::string_view piece) {
      sum.add(piece);
      tar.write(piece);
    });
  }
  if (!source || sum.finish() != file.checksum) {
    throw Error(Fault::integrity, file.path + " is no longer as it was installed",
                "run `cudaup verify --repair` first");
  }
}

void write_tar(const Toolkit& toolkit, BundleIndex& index, FrameWriter& frames) {
  TarWriter tar(source_date_epoch(), [&](std::string_view bytes) { frames.write(bytes); });
  PathSet paths;
  const auto add = [&](const FileRecord& file) {
    for (const auto& folder : paths.add(file.path)) {
      tar.add_folder(folder);
    }
    tar.add(file);
  };
  for (const auto& file : index.files) {
    add(file);
    // A large file starts a frame, so that its frames can be written unbuffered. A small one stays within one.
    if (file.size >= large_file || file.size > frames.room()) {
      frames.cut();
    }
    index.offsets.push_back(frames.position());
    if (!file.link) {
      copy_checked(toolkit, file, tar);
    }
  }
  // With these, plain tar also gives a toolkit that cudaup knows.
  const auto add_text = [&](const Path& path, const std::string& text) {
    add({.path = path.generic_string(), .size = text.size()});
    tar.write(text);
  };
  add_text("version.json", toolkit.version_file());
  add_text(Path(records_folder) / toolkit.file_list, write_file_list(index.files));
  add_text(Toolkit::use_file(""), "");
  add_text(Toolkit::receipt_file(""), pretty(toolkit.to_json()));
  tar.finish();
}

}  // namespace

Sha256 write_bundle(const Toolkit& toolkit, const Path& output) {
  if (toolkit.selection.uses_an_environment()) {
    throw Error(Fault::input, "this toolkit links into a Python environment, which a bundle cannot hold",
                "give the environment with --for, in place of the toolkit");
  }
  BundleIndex index{toolkit, toolkit.files()};
  os::make_folders(output.parent_path());
  // The index goes first and holds the frames' sizes, so they wait in a scratch file.
  const auto scratch = os::File::scratch(os::temporary_beside(output));
  FrameWriter frames(scratch, index.frames);
  frames.run([&] { write_tar(toolkit, index, frames); });

  Sha256Hasher hasher;
  os::replace_file(output, [&](const os::File& file) {
    std::uint64_t size = 0;
    const auto append = [&](std::string_view bytes) {
      Cancel::root().check();
      hasher.add(bytes);
      file.write_at(std::exchange(size, size + bytes.size()), bytes);
    };
    append(index.write());
    std::vector<char> buffer(mebibyte);
    for (std::uint64_t offset = 0, end = scratch.size(); offset < end; offset += buffer.size()) {
      append({buffer.data(), scratch.read_at(offset, buffer)});
      scratch.discard(offset, buffer.size());
      file.begin_flush();
    }
  });
  return hasher.finish();
}

}  // namespace cudaup
