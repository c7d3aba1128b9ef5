#include "fetch/transfer.hpp"

#include <fmt/format.h>

#include "base/parallel.hpp"
#include "base/safe_path.hpp"

namespace cudaup {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Of all transfers, since they share the link.
std::atomic<std::uint64_t> bytes_received = 0;
std::atomic<std::uint64_t> transfers_ended = 0;

}  // namespace

// One connection's current piece. While it is the only lane, its piece has no end and grows as bytes come.
class Transfer::Lane : public Receiver {
 public:
  explicit Lane(Transfer& transfer) : transfer_(transfer) {}

  // False where this lane is no longer needed.
  bool claim() {
    const std::lock_guard lock(transfer_.mutex_);
    const auto size = transfer_.size_;
    if ((size != 0 && transfer_.unclaimed_ >= size) || transfer_.lanes_ > transfer_.lanes_wanted_) {
      --transfer_.lanes_;
      return false;
    }
    next_ = transfer_.unclaimed_;
    is_open_ = transfer_.lanes_ == 1;
    end_ = transfer_.unclaimed_ = is_open_ ? next_ : std::min(next_ + transfer_.piece_size_, size);
    return true;
  }

  std::pair<std::uint64_t, std::uint64_t> wanted() override {
    if (const auto& part = transfer_.address_.part) {
      return {part->offset + next_, part->offset + (is_open_ ? transfer_.archive_.size : end_)};
    }
    return {next_, is_open_ ? 0 : end_};
  }

  void begin(std::optional<std::uint64_t> size, bool has_ranges) override {
    const std::lock_guard lock(transfer_.mutex_);
    const auto& part = transfer_.address_.part;
    const auto known_size = part ? part->file_size : transfer_.size_;
    if (size && (known_size != 0 ? *size != known_size : *size > largest_archive)) {
      throw not_the_expected_file(
          transfer_.archive_,
          fmt::format("it has {} bytes instead of {}", *size, part ? known_size : transfer_.archive_.expected_size()));
    }
    if (size && !part) {
      transfer_.progress_.size = transfer_.size_ = *size;
    }
    transfer_.has_ranges_ = has_ranges;
  }

  bool take(std::string_view bytes) override {
    const bool is_a_part = transfer_.address_.part.has_value();
    if (is_a_part) {
      bytes = bytes.substr(0, transfer_.archive_.size - next_);
    }
    if (is_open_) {
      const std::lock_guard lock(transfer_.mutex_);
      // Another lane has claimed what follows, so this one is done.
      is_open_ = transfer_.unclaimed_ == end_;
      if (is_open_) {
        end_ = transfer_.unclaimed_ += bytes.size();
      }
      if (end_ > (transfer_.size_ != 0 ? transfer_.size_ : largest_archive)) {
        throw not_the_expected_file(transfer_.archive_,
                                    fmt::format("it has more than {} bytes", transfer_.archive_.expected_size()));
      }
    }
    bytes = bytes.substr(0, end_ - next_);
    gathered_ += bytes;
    next_ += bytes.size();
    if (gathered_.size() >= 128 * kibibyte) {
      flush();
    }
    return is_open_ ? !is_a_part || next_ < transfer_.archive_.size : next_ < end_;
  }

  // libcurl hands over 16 KiB at a time, and a write of so little costs twice as much.
  void flush() override {
    if (!gathered_.empty()) {
      transfer_.digest_if_next(next_ - gathered_.size(), gathered_);
      transfer_.spool_.write(next_ - gathered_.size(), gathered_);
      bytes_received += gathered_.size();
      gathered_.clear();
    }
  }

  [[nodiscard]] bool is_satisfied() const override {
    const std::lock_guard lock(transfer_.mutex_);
    return is_open_ ? next_ >= transfer_.size_ : next_ == end_;
  }

  // Where the size was not known, the end of the reply tells it.
  void finish() const {
    const std::lock_guard lock(transfer_.mutex_);
    if (transfer_.size_ == 0) {
      transfer_.size_ = next_;
      transfer_.lanes_wanted_ = 0;
    }
  }

 private:
  Transfer& transfer_;
  std::string gathered_;  // ends at `next_`
  std::uint64_t next_ = 0;
  std::uint64_t end_ = 0;
  bool is_open_ = false;
};

// Goes from one lane to four and then eight, for as long as that pays.
class Transfer::Throttle {
 public:
  explicit Throttle(Transfer& transfer) : transfer_(transfer) {}

  // How many lanes to start now.
  std::size_t lanes_to_add() {
    constexpr std::size_t most_lanes = 8;
    const std::lock_guard lock(transfer_.mutex_);
    const Sample now = sample();
    if (!transfer_.has_ranges_ || transfer_.size_ == 0 || has_settled_) {
      transfer_.lanes_wanted_ = std::min(transfer_.lanes_wanted_, transfer_.has_ranges_ ? most_lanes : 1);
      last_ = now;
      return 0;
    }
    const double seconds = std::chrono::duration<double>(now.time - last_.time).count();
    if (seconds < (is_probing_ ? 0.8 : 0.4)) {
      return 0;
    }
    const auto since = std::exchange(last_, now);
    const double own_rate = static_cast<double>(now.own - since.own) / seconds;
    const double link_rate = static_cast<double>(now.link - since.link) / seconds;
    auto& wanted = transfer_.lanes_wanted_;
    // What this transfer takes from the others is no gain. But once one of those has ended, the link's rate says
    // nothing.
    const double gain = now.ended == before_.ended ? link_rate - before_.link_rate : own_rate - before_.own_rate;
    if (std::exchange(is_probing_, false) && gain < 0.3 * before_.own_rate) {
      wanted = before_.lanes;
      has_settled_ = true;
      return 0;
    }
    const bool has_long_to_go =
        static_cast<double>(transfer_.size_ - now.own) > 2 * std::max<double>(own_rate, mebibyte);
    if (!transfer_.spool_.has_starved() || !has_long_to_go || own_rate == 0 || wanted == most_lanes ||
        wanted != transfer_.lanes_) {
      return 0;
    }
    before_ = {wanted, own_rate, link_rate, since.ended};
    is_probing_ = true;
    transfer_.lanes_ = wanted = std::min(4 * wanted, most_lanes);
    // A round of pieces is two seconds' worth: the round trips between them stay small, and so does the wait for a late
    // one.
    transfer_.piece_size_ =
        std::clamp<std::uint64_t>(static_cast<std::uint64_t>(2 * own_rate) / wanted, mebibyte, 32 * mebibyte);
    return wanted - before_.lanes;
  }

 private:
  struct Sample {
    Clock::time_point time;
    std::uint64_t own;
    std::uint64_t link;
    std::uint64_t ended;
  };
  struct Before {
    std::size_t lanes;
    double own_rate;
    double link_rate;
    std::uint64_t ended;
  };

  [[nodiscard]] Sample sample() const {
    return {Clock::now(), transfer_.progress_.downloaded, bytes_received, transfers_ended};
  }

  Transfer& transfer_;
  Sample last_ = sample();
  Before before_{};  // the last probe
  bool is_probing_ = false;
  bool has_settled_ = false;
};

Transfer::Transfer(const Archive& archive, Spool& spool, const Address& address, std::size_t first_origin,
                   Progress& progress, Reporter& reporter)
    : archive_(archive),
      spool_(spool),
      address_(address),
      first_origin_(first_origin),
      progress_(progress),
      reporter_(reporter),
      size_(archive.size),
      unclaimed_(spool.arrived()) {}

void Transfer::fetch_pieces(const Cancel& cancel) {
  Fetcher fetcher(address_.mirrors, reporter_, first_origin_);
  for (Lane lane(*this); lane.claim(); lane.finish()) {
    fetcher.fetch(address_.path, lane, cancel);
    note_end_of_piece();
  }
  note_end_of_piece();
}

void Transfer::note_end_of_piece() {
  const std::lock_guard lock(mutex_);
  has_piece_ended_ = true;
  piece_ended_.notify_one();
}

void Transfer::digest_if_next(std::uint64_t offset, std::string_view bytes) {
  const std::lock_guard lock(digest_mutex_);
  if (offset == digested_) {
    hasher_.add(address_.part ? "" : bytes);
    digested_ += bytes.size();
  }
}

// Pieces that came in order were digested on their way in. The others, and an earlier run's, are read back.
void Transfer::run(const Cancel& cancel) {
  std::vector<char> buffer(256 * kibibyte);
  Throttle throttle(*this);
  ThreadGroup group(cancel);
  const auto is_over = [&] {
    const std::lock_guard lock(mutex_);
    return lanes_ == 0 && digested_ == spool_.arrived();
  };
  const auto lane = [&] { fetch_pieces(group.cancel()); };
  group.start_or_run(lane);
  group.run([&] {
    while (!is_over()) {
      group.cancel().check();
      const auto arrived = spool_.arrived();
      if (const std::uint64_t offset = digested_; arrived > offset) {
        const auto count = spool_.read_some(offset, buffer, group.cancel());
        if (count == 0) {
          throw not_the_expected_file(archive_, "its spool file was cut short");
        }
        digest_if_next(offset, {buffer.data(), count});
      } else {
        std::unique_lock lock(mutex_);
        piece_ended_.wait_for(lock, Cancel::patience, [&] { return std::exchange(has_piece_ended_, false); });
      }

      for (auto count = throttle.lanes_to_add(); count > 0; --count) {
        if (!group.try_start(lane)) {
          const std::lock_guard lock(mutex_);
          --lanes_;
        }
      }
    }
  });
  ++transfers_ended;
  group.finish();
  if (const auto actual = hasher_.finish(); !address_.part && actual != archive_.sha256) {
    throw not_the_expected_file(archive_,
                                fmt::format("its SHA-256 is {} instead of {}", actual.hex(), archive_.sha256.hex()));
  }
}

Error not_the_expected_file(const Archive& archive, const std::string& cause) {
  return Error(Fault::integrity, fmt::format("{} is not the expected file", name_of(archive.path)),
               "it is damaged or was replaced on the server or by a proxy; try later, or try another --mirror")
      .because(cause);
}

}  // namespace cudaup
