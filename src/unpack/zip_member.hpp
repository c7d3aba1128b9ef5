#pragma once

#include <list>

#include "os/file.hpp"
#include "unpack/zip.hpp"

namespace cudaup {

// A file on this machine, which is all there from the start.
class LocalFile : public ByteSource {
 public:
  explicit LocalFile(const Path& path) : file_(os::File::open(path)) {}

  std::size_t read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& /*cancel*/) override {
    return offset < size_ ? file_.read_at(offset, buffer) : 0;
  }
  std::uint64_t complete(const Cancel& /*cancel*/) override { return size_; }

 private:
  os::File file_;
  std::uint64_t size_ = file_.size();
};

// Reads any part of a zip's member in a few megabytes of memory. Deflate only runs forwards, so this keeps the
// inflater's state at some places on the way, and the pages that were read last.
class ZipMember {
 public:
  // Inflates all of it once, and so refuses a wrong size or CRC.
  ZipMember(ByteSource& zip, const ZipEntry& entry, const Cancel& cancel);

  // Fewer bytes where it ends. Reads that jump about for far longer than any real file needs are refused.
  std::string read(std::uint64_t offset, std::size_t size);

 private:
  const std::string& page(std::uint64_t number);
  std::string next_page(ZipData& data);

  const ZipEntry& entry_;
  std::atomic<std::uint64_t> consumed_ = 0;
  std::uint64_t pages_per_mark_;
  std::vector<std::unique_ptr<ZipData>> marks_;
  std::unique_ptr<ZipData> cursor_;
  std::uint64_t cursor_page_ = 0;
  std::list<std::pair<std::uint64_t, std::string>> pages_;  // by number, the latest first
  std::uint64_t inflated_ = 0;
};

}  // namespace cudaup
