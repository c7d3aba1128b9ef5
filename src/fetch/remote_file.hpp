#pragma once

#include "base/byte_source.hpp"
#include "catalog/manifest.hpp"
#include "fetch/mirrors.hpp"

namespace cudaup {

// Parts of an archive, fetched by ranges and kept in memory, for one thread. No digest vouches for them.
// A server that ignores a range is Detail::no_ranges.
class RemoteFile : public ByteSource {
 public:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
    auto operator<=>(const Range&) const = default;  // NOLINT(modernize-use-nullptr): it sees a hidden 0
  };

  // The archive's size must be known.
  RemoteFile(const Archive& archive, const Address& address, std::size_t first_origin, Progress& progress,
             Reporter& reporter);

  // In few requests, as neighbours are fetched together.
  void prefetch(std::vector<Range> ranges, const Cancel& cancel);

  std::size_t read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& cancel) override;
  std::uint64_t complete(const Cancel& /*cancel*/) override { return archive_.size; }

 private:
  // What is known from `offset` on, without a gap.
  [[nodiscard]] std::string_view known_at(std::uint64_t offset) const;
  void fetch(Range range, const Cancel& cancel);

  const Archive& archive_;
  const Address& address_;
  Progress& progress_;
  Fetcher fetcher_;
  std::vector<std::pair<std::uint64_t, std::string>> parts_;  // each with where it starts
};

}  // namespace cudaup
