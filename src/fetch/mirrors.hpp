#pragma once

#include "base/text.hpp"
#include "fetch/connection.hpp"
#include "os/file.hpp"

namespace cudaup {

// Something that stands in for NVIDIA's download server: an address or a folder.
struct Origin {
  static Origin parse(std::string_view text);
  // Safe to show and to store. An empty path names the origin itself.
  [[nodiscard]] std::string locate(std::string_view path) const;

  [[nodiscard]] Url url_of(std::string_view path) const;

  std::optional<Url> url;
  Path folder;
  std::optional<Url> second;  // where NVIDIA's second server is apart from this one
};

struct Mirrors {
  static constexpr const char* nvidia = "https://developer.download.nvidia.com/compute/";
  // NVIDIA's own server, where no mirror is given.
  static std::vector<Origin> origins_from(const Strings& given);
  // A file that arrives damaged is fetched once more, or once from each origin.
  [[nodiscard]] bool may_fetch_damaged_again(std::size_t fetches) const {
    return fetches < std::max<std::size_t>(2, origins.size());
  }

  std::vector<Origin> origins;
  bool offline = false;
  std::chrono::seconds timeout{30};
  int retries = 4;
};

// Where one file can be fetched. With an empty path, each origin is the file itself.
struct Address {
  // Where what is fetched is only a run of bytes in that file.
  struct Part {
    std::uint64_t offset;
    std::uint64_t file_size;
  };

  Mirrors mirrors;
  std::string path;
  std::optional<Part> part;
};

// Fetches files for one thread, with retries, from the first origin that has them.
class Fetcher {
 public:
  // `first` rotates the order, so that a second try at a damaged file starts elsewhere.
  Fetcher(const Mirrors& mirrors, Reporter& reporter, std::size_t first = 0);

  // False where every origin says that it has no such file. Other failures are Fault::network.
  bool try_fetch(const std::string& path, Receiver& receiver, const Cancel& cancel, bool denied_is_missing = false);
  void fetch(const std::string& path, Receiver& receiver, const Cancel& cancel);
  // Where `denied_is_missing` passed over a refusal, the error that it would have been.
  [[nodiscard]] const std::optional<Error>& denial() const { return denial_; }
  [[nodiscard]] const std::optional<Url>& redirected_to() const { return connection_.redirected_to(); }
  // The one that served the last file.
  [[nodiscard]] const Origin& origin() const { return mirrors_.origins[current_]; }

 private:
  Attempt attempt(const Origin& origin, const std::string& path, Receiver& receiver, const Cancel& cancel);

  const Mirrors& mirrors_;
  Reporter& reporter_;
  std::size_t current_;
  Connection connection_;
  std::optional<Error> denial_;
};

}  // namespace cudaup
