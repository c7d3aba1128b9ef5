#pragma once

#include <map>
#include <optional>

#include "base/byte_source.hpp"
#include "base/error.hpp"
#include "base/reporter.hpp"
#include "os/file.hpp"

namespace cudaup {

// A download on disk, which decoders read while it grows, so that neither waits for the other.
// Its first page records how much has arrived without a gap; a later run resumes from there.
class Spool : public ByteSource {
 public:
  Spool(const Path& path, Progress& progress);
  // How much of the spool at `path` a later run would not have to fetch.
  static std::uint64_t resumable(const Path& path);

  // Pieces may come in any order, but never overlap.
  void write(std::uint64_t offset, std::string_view bytes);
  // Ends the download: all is there and checked, or it failed.
  void close(std::optional<Error> failure = std::nullopt);

  [[nodiscard]] std::uint64_t arrived() const;

  // Whether a reader has had to wait since this was last asked.
  bool has_starved() { return starved_.exchange(false); }

  std::size_t read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& cancel) override;
  std::uint64_t complete(const Cancel& cancel) override;

 private:
  void note_arrival(std::uint64_t offset, std::uint64_t size);

  os::File file_;
  Progress& progress_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;

  std::uint64_t arrived_;
  std::map<std::uint64_t, std::uint64_t> ahead_;  // the start of each run past a gap, by its end
  bool closed_ = false;

  std::optional<Error> failure_;
  std::atomic<bool> starved_ = false;
};

}  // namespace cudaup
