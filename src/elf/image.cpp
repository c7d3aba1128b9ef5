#include "elf/image.hpp"

namespace cudaup::elf {
namespace {

template <class Record>
std::vector<Record> records_in(const std::string& bytes) {
  std::vector<Record> records;
  while (const auto record = record_at<Record>(bytes, records.size() * sizeof(Record))) {
    records.push_back(*record);
  }
  return records;
}

}  // namespace

std::optional<Image> Image::of(const os::File& file) {
  return read_with(reader_of(file));
}

std::optional<Image> Image::of(std::string_view bytes) {
  return read_with(reader_of(bytes));
}

Image::Reader Image::reader_of(const os::File& file) {
  return [&file, file_size = file.size()](std::uint64_t offset, std::size_t size) {
    std::string bytes(offset < file_size ? std::min<std::uint64_t>(size, file_size - offset) : 0, '\0');
    bytes.resize(bytes.empty() ? 0 : file.read_at(offset, bytes));
    return bytes;
  };
}

Image::Reader Image::reader_of(std::string_view bytes) {
  return [bytes](std::uint64_t offset, std::size_t size) {
    return std::string(bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size));
  };
}

std::optional<Image> Image::read_with(Reader reader) {
  constexpr Header usual;
  const auto header = record_at<Header>(reader(0, sizeof(Header)), 0);
  if (!header || header->magic != usual.magic || header->word_size != usual.word_size ||
      header->byte_order != usual.byte_order) {
    return std::nullopt;
  }
  Image image;
  image.header_ = *header;
  image.segments_ = records_in<Segment>(reader(header->segments_at, header->segment_count * sizeof(Segment)));
  if (const auto* dynamic =
          find_first(image.segments_, [](const Segment& one) { return one.type == Segment::dynamic; })) {
    auto entries =
        records_in<Dynamic>(reader(dynamic->offset, std::min<std::uint64_t>(dynamic->file_size, 64 * kibibyte)));
    // Without its last entry, some may be missing.
    if (const auto end = std::ranges::find(entries, 0U, &Dynamic::tag); end != entries.end()) {
      image.dynamic_.assign(entries.begin(), end);
    }
  }
  image.reader_ = std::move(reader);
  return image;
}

const Segment* Image::segment_with(std::uint64_t address) const {
  return find_first(segments_, [&](const Segment& one) {
    return one.type == Segment::load && address >= one.address && address - one.address < one.memory_size;
  });
}

std::string Image::read(std::uint64_t address, std::uint64_t size) const {
  const auto* segment = segment_with(address);
  const auto within = segment != nullptr ? address - segment->address : 0;
  if (segment == nullptr || within >= segment->file_size) {
    return "";
  }
  return reader_(segment->offset + within, std::min<std::uint64_t>({size, segment->file_size - within, 64 * mebibyte}));
}

std::optional<std::uint64_t> Image::dynamic_value(std::uint64_t tag) const {
  const auto found = std::ranges::find(dynamic_, tag, &Dynamic::tag);
  return found != dynamic_.end() ? std::optional(found->value) : std::nullopt;
}

std::string Image::table(std::uint64_t tag, std::uint64_t size) const {
  const auto address = dynamic_value(tag);
  return address ? read(*address, size) : "";
}

Strings Image::names_tagged(std::uint64_t tag) const {
  constexpr std::size_t longest_name = 16 * kibibyte;
  Strings names;
  const auto strings = dynamic_value(Dynamic::strings);
  for (const auto& entry : dynamic_) {
    if (strings && entry.tag == tag) {
      names.emplace_back(text_at(read(*strings + entry.value, longest_name), 0));
    }
  }
  return names;
}

Strings Image::needed() const {
  return names_tagged(Dynamic::needed);
}

std::string Image::soname() const {
  const auto names = names_tagged(Dynamic::soname);
  return names.empty() ? "" : names.front();
}

Strings Image::run_path() const {
  // The loader ignores the old kind beside the new.
  return split(join(names_tagged(dynamic_value(Dynamic::run_path) ? Dynamic::run_path : Dynamic::old_run_path), ":"),
               ":");
}

}  // namespace cudaup::elf
