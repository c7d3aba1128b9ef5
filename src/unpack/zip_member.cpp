#include "unpack/zip_member.hpp"

#include "base/text.hpp"

namespace cudaup {
namespace {

constexpr std::uint64_t member_page_size = 128 * kibibyte;
constexpr std::uint64_t most_marks = 16;
constexpr std::size_t most_pages = 24;

}  // namespace

ZipMember::ZipMember(ByteSource& zip, const ZipEntry& entry, const Cancel& cancel)
    : entry_(entry),
      pages_per_mark_(std::max<std::uint64_t>(entry.size / member_page_size / most_marks + 1, most_pages)) {
  ZipData data(zip, entry, consumed_, cancel);
  for (std::uint64_t number = 0; inflated_ == number * member_page_size && inflated_ <= entry.size; ++number) {
    if (number % pages_per_mark_ == 0) {
      marks_.push_back(data.copy());
    }
    auto bytes = next_page(data);
    // A binary's tables are at its two ends.
    if (number < most_pages / 2 || number + most_pages / 2 > entry.size / member_page_size) {
      pages_.emplace_back(number, std::move(bytes));
    }
  }
  if (inflated_ != entry.size) {
    throw unsound_archive(quote(entry.name) + " is not of the size that the archive gives");
  }
}

std::string ZipMember::next_page(ZipData& data) {
  constexpr std::uint64_t most_passes = 8;
  if (inflated_ / most_passes > entry_.size + 8 * mebibyte) {
    throw unsound_archive("the tables of " + quote(entry_.name) + " are scattered all over it");
  }
  auto bytes = data.read_up_to(std::min(member_page_size, entry_.size + 1));
  inflated_ += bytes.size();
  return bytes;
}

const std::string& ZipMember::page(std::uint64_t number) {
  const auto kept = std::ranges::find_if(pages_, [&](const auto& one) { return one.first == number; });
  if (kept != pages_.end()) {
    pages_.splice(pages_.begin(), pages_, kept);
    return pages_.front().second;
  }
  if (const auto mark = number / pages_per_mark_;
      !cursor_ || cursor_page_ > number || cursor_page_ < mark * pages_per_mark_) {
    cursor_ = marks_.at(mark)->copy();
    cursor_page_ = mark * pages_per_mark_;
  }
  std::string bytes;
  for (; cursor_page_ <= number; ++cursor_page_) {
    bytes = next_page(*cursor_);
  }
  pages_.resize(std::min(pages_.size(), most_pages));
  return pages_.emplace_front(number, std::move(bytes)).second;
}

std::string ZipMember::read(std::uint64_t offset, std::size_t size) {
  std::string bytes;
  const auto end = offset < entry_.size ? offset + std::min<std::uint64_t>(size, entry_.size - offset) : offset;
  bytes.reserve(end - offset);
  for (; offset < end; offset = (offset / member_page_size + 1) * member_page_size) {
    bytes.append(page(offset / member_page_size), offset % member_page_size, end - offset);
  }
  return bytes;
}

}  // namespace cudaup
