#include "unpack/zip.hpp"

#include <crc.h>
#include <igzip_lib.h>

#include <array>
#include <chrono>

#include "base/text.hpp"
#include "unpack/deflate_tail.hpp"
#include "unpack/file_list.hpp"

namespace cudaup {
namespace {

constexpr std::uint16_t stored_method = 0;
constexpr std::uint16_t deflate_method = 8;
constexpr std::uint64_t see_zip64 = 0xffffffff;
constexpr std::size_t local_header_size = 30;
constexpr std::size_t directory_entry_size = 46;
constexpr std::size_t end_record_size = 22;

std::string read_exactly(ByteSource& source, std::uint64_t at, std::size_t size, const Cancel& cancel) {
  std::string bytes(size, '\0');
  if (source.read(at, bytes, cancel) != size) {
    throw unsound_archive("it ends early");
  }
  return bytes;
}

std::uint64_t field(std::string_view record, std::size_t at, std::size_t size) {
  if (record.size() < at + size) {
    throw unsound_archive("a zip record is cut short");
  }
  return little_endian(record.substr(at, size));
}

// Each number that did not fit in 32 bits follows, in this order, in the extra field with the tag 1.
void read_large_numbers(std::string_view extra, ZipEntry& entry) {
  while (extra.size() >= 4 && field(extra, 0, 2) != 1) {
    extra.remove_prefix(std::min<std::size_t>(4 + field(extra, 2, 2), extra.size()));
  }
  std::size_t at = 4;
  for (auto* number : {&entry.size, &entry.packed_size, &entry.header_at}) {
    if (*number == see_zip64) {
      *number = field(extra, std::exchange(at, at + 8), 8);
    }
    if (*number >> 56U != 0) {
      throw unsound_archive("a zip record holds an impossible size");
    }
  }
}

// `common` starts at the flags, which the two kinds of header share with all up to the name's length.
ZipEntry read_entry(std::string_view common, std::string_view name, std::string_view extra, std::uint64_t header_at) {
  ZipEntry entry{.name = std::string(name),
                 .header_at = header_at,
                 .packed_size = field(common, 12, 4),
                 .size = field(common, 16, 4),
                 .crc = static_cast<std::uint32_t>(field(common, 8, 4)),
                 .method = static_cast<std::uint16_t>(field(common, 2, 2)),
                 .dos_time = static_cast<std::uint32_t>(field(common, 4, 4))};
  if (!contains(entry.name, '/')) {
    entry.name = replace_all(entry.name, "\\", "/");  // As old Windows tools write it.
  }
  entry.mode = entry.name.ends_with('/') ? mode_of_folder : mode_of_file;
  const bool is_encrypted = (field(common, 0, 2) & 1U) != 0;
  if (is_encrypted || (entry.method != stored_method && entry.method != deflate_method)) {
    throw unsound_archive(quote(name) + " is encrypted, or packed by another method than deflate");
  }
  read_large_numbers(extra, entry);
  return entry;
}

// The directory's place and size.
std::pair<std::uint64_t, std::uint64_t> find_directory(ByteSource& source, const Cancel& cancel) {
  constexpr std::size_t locator_size = 20;
  constexpr std::uint64_t behind_longest_comment = 66 * kibibyte;
  const auto size = source.complete(cancel);
  for (const auto wanted : {zip_tail_size, behind_longest_comment}) {
    const auto tail = read_exactly(source, size - std::min(size, wanted), std::min(size, wanted), cancel);
    const auto at =
        tail.size() < end_record_size ? std::string::npos : tail.rfind("PK\5\6", tail.size() - end_record_size);
    if (at == std::string::npos) {
      continue;
    }
    if (at >= locator_size && tail.compare(at - locator_size, 4, "PK\6\7") == 0) {
      const auto record = read_exactly(source, std::min(field(tail, at - locator_size + 8, 8), size), 56, cancel);
      return {std::min(field(record, 48, 8), size), field(record, 40, 8)};
    }
    return {field(tail, at + 16, 4), field(tail, at + 12, 4)};
  }
  throw unsound_archive("it has no zip directory");
}

}  // namespace

// A zip names no time zone. UTC gives the same time on every machine.
Member ZipEntry::member() const {
  using namespace std::chrono;
  const auto bits = [&](unsigned lowest, unsigned count) { return (dos_time >> lowest) & ((1U << count) - 1); };
  const year_month_day date{year(1980 + static_cast<int>(bits(25, 7))), month(std::clamp(bits(21, 4), 1U, 12U)),
                            day(std::max(bits(16, 5), 1U))};
  const auto time = sys_days(date) + hours(bits(11, 5)) + minutes(bits(5, 6)) + seconds(2 * bits(0, 5));
  auto described = Member::describe(name, mode, size);
  described.modified = time.time_since_epoch().count();
  return described;
}

std::vector<ZipEntry> read_zip_directory(ByteSource& source, const Cancel& cancel) {
  constexpr unsigned made_on_unix = 3;
  const auto [directory_at, directory_size] = find_directory(source, cancel);
  if (directory_size > std::min<std::uint64_t>(source.complete(cancel), 256 * mebibyte)) {
    throw unsound_archive("its zip directory is too large");
  }
  const auto directory = read_exactly(source, directory_at, directory_size, cancel);
  std::vector<ZipEntry> entries;
  for (std::string_view rest = directory; !rest.empty();) {
    const auto name_size = field(rest, 28, 2);
    const auto extra_size = field(rest, 30, 2);
    const auto whole_size = directory_entry_size + name_size + extra_size + field(rest, 32, 2);
    if (!rest.starts_with("PK\1\2") || whole_size > rest.size() || entries.size() == most_files) {
      throw unsound_archive("its zip directory is damaged");
    }
    auto entry = read_entry(rest.substr(8), rest.substr(directory_entry_size, name_size),
                            rest.substr(directory_entry_size + name_size, extra_size), field(rest, 42, 4));
    const auto mode = field(rest, 5, 1) == made_on_unix ? static_cast<std::uint32_t>(field(rest, 40, 2)) : 0;
    if (entry.mode != mode_of_folder) {
      entry.mode = ((mode & mode_type_bits) != 0 ? mode & mode_type_bits : mode_of_file) | (mode & 06111U);
    }
    entries.push_back(std::move(entry));
    rest.remove_prefix(whole_size);
  }
  std::ranges::stable_sort(entries, {}, &ZipEntry::header_at);
  return entries;
}

std::optional<std::pair<ZipEntry, std::uint64_t>> read_zip_header(ByteSource& source, std::uint64_t at,
                                                                  const Cancel& cancel) {
  constexpr unsigned sizes_follow_data = 8;
  std::string header(local_header_size, '\0');
  if (source.read(at, header, cancel) != header.size() || !header.starts_with("PK\3\4") ||
      (field(header, 6, 2) & sizes_follow_data) != 0) {
    return std::nullopt;
  }
  const auto name_size = field(header, 26, 2);
  const auto rest = read_exactly(source, at + header.size(), name_size + field(header, 28, 2), cancel);
  auto entry = read_entry(std::string_view(header).substr(6), rest.substr(0, name_size), rest.substr(name_size), 0);
  entry.header_at = at;
  const auto next = at + header.size() + rest.size() + entry.packed_size;
  return std::pair(std::move(entry), next);
}

struct ZipData::Inflater {
  inflate_state state;
  std::array<char, 256 * kibibyte> input;
};

ZipData::ZipData(ByteSource& source, const ZipEntry& entry, std::atomic<std::uint64_t>& consumed, const Cancel& cancel)
    : source_(source), entry_(entry), consumed_(consumed), cancel_(cancel), end_(entry.packed_size) {}

ZipData::~ZipData() = default;

std::unique_ptr<ZipData> ZipData::copy() const {
  auto other = std::make_unique<ZipData>(source_, entry_, consumed_, cancel_);
  other->data_at_ = data_at_;
  other->position_ = position_;
  other->end_ = end_;
  other->crc_ = crc_;
  if (inflater_) {
    other->inflater_.reset(new Inflater);  // NOLINT(modernize-make-unique): its input need not be cleared
    other->inflater_->state = inflater_->state;
    other->position_ -= std::exchange(other->inflater_->state.avail_in, 0);
  }
  return other;
}

void ZipData::stop_after(std::uint64_t packed_bytes) {
  end_ = std::min(end_, packed_bytes);
}

std::uint64_t ZipData::data_at() {
  if (data_at_ == 0) {
    const auto header = read_exactly(source_, entry_.header_at, local_header_size, cancel_);
    data_at_ = entry_.header_at + local_header_size + field(header, 26, 2) + field(header, 28, 2);
  }
  return data_at_;
}

std::string ZipData::read_end(std::uint64_t packed_bytes, std::size_t limit) {
  packed_bytes = std::min(packed_bytes, entry_.packed_size);
  const auto packed = read_exactly(source_, data_at() + entry_.packed_size - packed_bytes, packed_bytes, cancel_);
  auto end = entry_.method == stored_method ? packed : inflate_tail(packed, limit);
  return end.size() <= entry_.size ? end : "";
}

std::size_t ZipData::read_packed(std::span<char> buffer) {
  cancel_.check();
  buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), end_ - position_));
  const auto count = buffer.empty() ? 0 : source_.read_some(data_at() + position_, buffer, cancel_);
  position_ += count;
  consumed_ += count;
  return count;
}

// Zero at the end, or where the input ends.
std::size_t ZipData::inflate(std::span<char> buffer) {
  if (!inflater_) {
    inflater_.reset(new Inflater);  // NOLINT(modernize-make-unique): that would clear it for each of many small files
    isal_inflate_init(&inflater_->state);
  }
  auto& state = inflater_->state;
  state.next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
  state.avail_out = static_cast<std::uint32_t>(buffer.size());
  for (bool has_input = true;
       has_input && state.avail_out == buffer.size() && state.block_state != ISAL_BLOCK_FINISH;) {
    if (state.avail_in == 0) {
      state.next_in = reinterpret_cast<std::uint8_t*>(inflater_->input.data());
      state.avail_in = static_cast<std::uint32_t>(read_packed(inflater_->input));
      has_input = state.avail_in > 0;
    }
    if (isal_inflate(&state) != ISAL_DECOMP_OK) {
      throw unsound_archive("the data of " + quote(entry_.name) + " is damaged");
    }
  }
  return buffer.size() - state.avail_out;
}

std::size_t ZipData::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const auto rest = buffer.subspan(filled);
    const auto count = entry_.method == stored_method ? read_packed(rest) : inflate(rest);
    if (count == 0) {
      break;
    }
    filled += count;
  }
  crc_ = crc32_gzip_refl(crc_, reinterpret_cast<const unsigned char*>(buffer.data()), filled);
  if (filled < buffer.size() && end_ == entry_.packed_size && crc_ != entry_.crc) {
    throw unsound_archive("the CRC of " + quote(entry_.name) + " is wrong");
  }
  return filled;
}

}  // namespace cudaup
