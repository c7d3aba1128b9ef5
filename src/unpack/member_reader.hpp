#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/source.hpp"

struct archive;

namespace cudaup {

struct Member {
  enum class Type : std::uint8_t { file, folder, link, hard_link };
  Type type;
  std::string path;    // checked by safe_path
  std::string target;  // of either kind of link, as written
  std::uint64_t size;
  bool executable;
  // Why it must not be written, if so. Its path is then as the archive has it.
  std::optional<Error> defect;
};

// An archive's members, through libarchive. Devices, setuid files and unsafe names have a defect.
class MemberReader {
 public:
  enum class Format : std::uint8_t { zip, seven_zip, tar_gz };

  // Plain tar, from a function that gives an empty piece at the end.
  explicit MemberReader(std::function<std::string_view()> next_piece);
  // The archive that starts at `begin`. It reports how far it has read to `consumed`.
  MemberReader(Format format, Source& source, std::uint64_t begin, std::atomic<std::uint64_t>& consumed,
               const Cancel& cancel);
  MemberReader(const MemberReader&) = delete;
  MemberReader& operator=(const MemberReader&) = delete;
  ~MemberReader();

  std::optional<Member> next();
  // The current member's next bytes; empty at its end.
  std::string_view read();

 private:
  void open();
  void check(int status) const;

  std::unique_ptr<archive, int (*)(archive*)> handle_;
  std::function<std::string_view()> next_piece_;
  std::function<std::int64_t(std::int64_t, int)> seek_;
  std::exception_ptr failure_;  // from a callback, as exceptions cannot cross libarchive
  std::vector<char> buffer_;
  std::uint64_t position_ = 0;
  std::uint64_t in_member_ = 0;
};

}  // namespace cudaup
