#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/error.hpp"

namespace cudaup {

struct Member {
  enum class Type : std::uint8_t { file, folder, link, hard_link };

  // Devices, setuid files and unsafe names get a defect. `mode` is as in Unix's stat.
  static Member describe(const std::string& name, std::uint32_t mode, std::uint64_t size);

  Type type;
  std::string path;    // checked by safe_path
  std::string target;  // of either kind of link, as written
  std::uint64_t size;
  bool executable;
  // Why it must not be written, if so. Its path is then as the archive has it.
  std::optional<Error> defect;
  std::optional<std::int64_t> modified;  // in seconds since 1970
};

constexpr std::uint32_t mode_type_bits = 0170000;
constexpr std::uint32_t mode_of_file = 0100000;
constexpr std::uint32_t mode_of_folder = 0040000;
constexpr std::uint32_t mode_of_link = 0120000;

class MemberData {
 public:
  virtual ~MemberData() = default;
  // Fills the buffer unless the member ends first.
  virtual std::size_t read(std::span<char> buffer) = 0;
  // No more than `limit` bytes.
  std::string read_up_to(std::size_t limit);
};

Error unsound_archive(const std::string& cause);

}  // namespace cudaup
