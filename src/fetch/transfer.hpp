#pragma once

#include "catalog/manifest.hpp"
#include "fetch/mirrors.hpp"
#include "fetch/spool.hpp"

namespace cudaup {

// Fills a spool with one archive. Where one connection starves the decoder, it tries more, each fetching the next
// piece in turn, and keeps them only if the link as a whole gets faster.
class Transfer {
 public:
  Transfer(const Archive& archive, Spool& spool, const Address& address, std::size_t first_origin, Progress& progress,
           Reporter& reporter);

  // A wrong size or digest is Fault::integrity.
  void run(const Cancel& cancel);

 private:
  class Lane;
  class Throttle;

  void fetch_pieces(const Cancel& cancel);
  void note_end_of_piece();
  void digest_if_next(std::uint64_t offset, std::string_view bytes);

  const Archive& archive_;
  Spool& spool_;
  const Address& address_;
  std::size_t first_origin_;
  Progress& progress_;
  Reporter& reporter_;

  std::mutex digest_mutex_;
  Sha256Hasher hasher_;
  std::atomic<std::uint64_t> digested_ = 0;

  std::mutex mutex_;
  std::condition_variable piece_ended_;
  bool has_piece_ended_ = false;
  std::uint64_t size_;       // zero until known
  std::uint64_t unclaimed_;  // the first byte that no lane is fetching
  std::uint64_t piece_size_ = 0;
  std::size_t lanes_ = 1;
  std::size_t lanes_wanted_ = 1;
  bool has_ranges_ = false;
};

Error not_the_expected_file(const Archive& archive, const std::string& cause);

}  // namespace cudaup
