#pragma once

#include <memory>
#include <vector>

#include "base/byte_source.hpp"
#include "unpack/member.hpp"

namespace cudaup {

// Zip, read here and not by libarchive, which can use neither a fast inflater nor parts of a file.

struct ZipEntry {
  // A link's target is its data.
  [[nodiscard]] Member member() const;
  bool operator==(const ZipEntry&) const = default;

  std::string name;
  std::uint64_t header_at = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  std::uint16_t method = 0;
  std::uint32_t dos_time = 0;  // the date is in the upper half
  std::uint32_t mode = 0;      // only the directory knows of links and programs
};

// How much of a zip's end `read_zip_directory` reads first.
constexpr std::uint64_t zip_tail_size = std::uint64_t{16} * 1024;

// In the order of their data.
std::vector<ZipEntry> read_zip_directory(ByteSource& source, const Cancel& cancel);

// From the header before the data, and with where the next starts. Empty where there is none, or it gives no sizes.
std::optional<std::pair<ZipEntry, std::uint64_t>> read_zip_header(ByteSource& source, std::uint64_t at,
                                                                  const Cancel& cancel);

// Checks the CRC on reaching the end.
class ZipData : public MemberData {
 public:
  ZipData(ByteSource& source, const ZipEntry& entry, std::atomic<std::uint64_t>& consumed, const Cancel& cancel);
  ZipData(const ZipData&) = delete;
  ZipData& operator=(const ZipData&) = delete;
  ~ZipData() override;

  // One that goes on from the same place.
  [[nodiscard]] std::unique_ptr<ZipData> copy() const;
  // Ends the data early, after this many packed bytes.
  void stop_after(std::uint64_t packed_bytes);
  std::size_t read(std::span<char> buffer) override;
  // What the last packed bytes give, as by `inflate_tail`.
  std::string read_end(std::uint64_t packed_bytes, std::size_t limit);

 private:
  struct Inflater;

  std::uint64_t data_at();
  std::size_t read_packed(std::span<char> buffer);
  std::size_t inflate(std::span<char> buffer);

  ByteSource& source_;
  const ZipEntry& entry_;
  std::atomic<std::uint64_t>& consumed_;
  const Cancel& cancel_;
  std::unique_ptr<Inflater> inflater_;  // made on the first read
  std::uint64_t data_at_ = 0;
  std::uint64_t position_ = 0;
  std::uint64_t end_;
  std::uint32_t crc_ = 0;
};

}  // namespace cudaup
