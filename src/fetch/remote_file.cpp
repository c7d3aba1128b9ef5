#include "fetch/remote_file.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "fetch/transfer.hpp"

namespace cudaup {
namespace {

// At any usual speed, this much comes sooner than the answer to another request.
constexpr std::uint64_t worth_a_request = 32 * kibibyte;

class RangeReceiver : public Receiver {
 public:
  RangeReceiver(RemoteFile::Range range, const Archive& archive) : range_(range), archive_(archive) {}

  std::pair<std::uint64_t, std::uint64_t> wanted() override { return {range_.begin + bytes.size(), range_.end}; }

  void on_range_ignored() override {
    throw Error(Fault::network, "the server does not give ranges").with(Detail::no_ranges);
  }

  void begin(std::optional<std::uint64_t> size, bool /*has_ranges*/) override {
    if (size && *size != archive_.size) {
      throw not_the_expected_file(archive_, fmt::format("it has {} bytes instead of {}", *size, archive_.size));
    }
  }

  bool take(std::string_view more) override {
    bytes += more.substr(0, range_.end - range_.begin - bytes.size());
    return !is_satisfied();
  }

  [[nodiscard]] bool is_satisfied() const override { return range_.begin + bytes.size() == range_.end; }

  std::string bytes;

 private:
  RemoteFile::Range range_;
  const Archive& archive_;
};

}  // namespace

RemoteFile::RemoteFile(const Archive& archive, const Address& address, std::size_t first_origin, Progress& progress,
                       Reporter& reporter)
    : archive_(archive), address_(address), progress_(progress), fetcher_(address.mirrors, reporter, first_origin) {}

std::string_view RemoteFile::known_at(std::uint64_t offset) const {
  const auto* part = find_first(
      parts_, [&](const auto& one) { return offset >= one.first && offset - one.first < one.second.size(); });
  return part != nullptr ? std::string_view(part->second).substr(offset - part->first) : std::string_view();
}

void RemoteFile::fetch(Range range, const Cancel& cancel) {
  range.end = std::min(range.end, archive_.size);
  range.begin += known_at(range.begin).size();
  if (range.begin < range.end) {
    RangeReceiver receiver(range, archive_);
    fetcher_.fetch(address_.path, receiver, cancel);
    progress_.downloaded += receiver.bytes.size();
    parts_.emplace_back(range.begin, std::move(receiver.bytes));
  }
}

void RemoteFile::prefetch(std::vector<Range> ranges, const Cancel& cancel) {
  std::ranges::sort(ranges);
  for (auto next = ranges.begin(); next != ranges.end();) {
    auto joined = *next++;
    for (; next != ranges.end() && next->begin <= joined.end + worth_a_request; ++next) {
      joined.end = std::max(joined.end, next->end);
    }
    fetch(joined, cancel);
  }
}

std::size_t RemoteFile::read_some(std::uint64_t offset, std::span<char> buffer, const Cancel& cancel) {
  if (offset < archive_.size && known_at(offset).empty()) {
    fetch({offset, offset + std::max<std::uint64_t>(buffer.size(), worth_a_request)}, cancel);
  }
  return known_at(offset).copy(buffer.data(), buffer.size());
}

}  // namespace cudaup
