#pragma once

#include <map>
#include <optional>

#include "base/byte_source.hpp"
#include "base/error.hpp"
#include "base/reporter.hpp"
#include "fetch/bypass.hpp"
#include "os/file.hpp"

namespace cudaup {

// A download on disk, which decoders read while it grows, so that neither waits for the other.
// Its first page records how much has arrived without a gap; a later run resumes from there.
//
// A link that is faster than a reader who goes in order would only pile bytes up here, which costs as much as decoding
// them. So it is held back instead, and the rest bypasses the disk: at that speed, starting again is as good as
// resuming.
class Spool : public ByteSource {
 public:
  Spool(const Path& path, Progress& progress);
  // How much of the spool at `path` a later run would not have to fetch.
  static std::uint64_t resumable(const Path& path);

  // Pieces may come in any order, but never overlap.
  void write(std::uint64_t offset, std::string_view bytes, const Cancel& cancel);
  // Ends the download: all is there and checked, or it failed.
  void close(std::optional<Error> failure = std::nullopt);

  [[nodiscard]] std::uint64_t arrived() const;

  // Whether a reader has had to wait since this was last asked.
  bool has_starved() { return starved_.exchange(false); }

  std::size_t read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& cancel) override;
  std::uint64_t complete(const Cancel& cancel) override;
  void expect_reads_in_order() override;

 private:
  void note_arrival(std::uint64_t offset, std::uint64_t size);
  bool try_bypass(std::uint64_t offset, std::string_view bytes, const Cancel& cancel);
  os::File file_;
  Progress& progress_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable has_room_;
  std::uint64_t arrived_;
  std::map<std::uint64_t, std::uint64_t> ahead_;  // the start of each run past a gap, by its end
  bool closed_ = false;

  std::optional<Error> failure_;
  std::atomic<bool> starved_ = false;

  std::chrono::steady_clock::time_point began_;  // at the first write
  bool is_read_in_order_ = false;
  bool may_bypass_;  // until a piece comes out of order, or the reader wants it all
  std::uint64_t last_read_ = 0;
  std::optional<Bypass> bypass_;
  std::uint64_t bypass_end_ = 0;
};

}  // namespace cudaup
