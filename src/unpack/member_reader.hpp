#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_source.hpp"
#include "base/error.hpp"
#include "unpack/member.hpp"

struct archive;

namespace cudaup {

// The members of a tar, ar or 7z archive, through libarchive. It reads the data of the one that it gave last.
class MemberReader : public MemberData {
 public:
  enum class Format : std::uint8_t { seven_zip, tar_gz, ar };

  // Plain tar, from a function that gives an empty piece at the end.
  explicit MemberReader(std::function<std::string_view()> next_piece);
  // The tar, packed with xz, zstd or gzip, that `outer` gave last.
  explicit MemberReader(MemberData& outer);
  // The archive that starts at `begin`. It reports how far it has read to `consumed`.
  MemberReader(Format format, ByteSource& source, std::uint64_t begin, std::atomic<std::uint64_t>& consumed,
               const Cancel& cancel);
  MemberReader(const MemberReader&) = delete;
  MemberReader& operator=(const MemberReader&) = delete;
  ~MemberReader() override;

  std::optional<Member> next();
  std::size_t read(std::span<char> buffer) override;

 private:
  void open();
  std::string_view next_block();
  void check(int status) const;

  std::unique_ptr<archive, int (*)(archive*)> handle_;
  std::function<std::string_view()> next_piece_;
  std::function<std::int64_t(std::int64_t, int)> seek_;
  std::exception_ptr failure_;  // from a callback, as exceptions cannot cross libarchive
  std::vector<char> buffer_;
  std::uint64_t position_ = 0;
  std::uint64_t in_member_ = 0;
  std::string_view unread_;  // of the current block
};

}  // namespace cudaup
