#include "elf/stub.hpp"

#include <array>
#include <bit>

namespace cudaup::elf {
namespace {

using Place = Exports::Item::Place;

// The sections, in the file's order.
enum Part : std::uint8_t {
  none,
  hash,
  dynsym,
  dynstr,
  versym,
  verdef,
  text,
  rodata,
  dynamic,
  data,
  bss,
  tbss,
  names,
  part_count
};

struct PartKind {
  const char* name;
  std::uint32_t type;
  std::uint64_t flags;
  Part link;
  std::uint64_t entry_size;
};

constexpr std::uint64_t loaded = 2;
constexpr std::uint64_t changeable = 3;
constexpr std::uint32_t takes_no_bytes = 8;
constexpr std::array<PartKind, part_count> part_kinds{{
    {"", 0, 0, none, 0},
    {".hash", 5, loaded, dynsym, 4},
    {".dynsym", 11, loaded, dynstr, sizeof(Symbol)},
    {".dynstr", 3, loaded, none, 0},
    {".gnu.version", 0x6fffffff, loaded, dynsym, 2},
    {".gnu.version_d", 0x6ffffffd, loaded, dynstr, 0},
    {".text", 1, 6, none, 0},
    {".rodata", 1, loaded, none, 0},
    {".dynamic", 6, changeable, dynstr, sizeof(Dynamic)},
    {".data", 1, changeable, none, 0},
    {".bss", takes_no_bytes, changeable, none, 0},
    {".tbss", takes_no_bytes, 0x403, none, 0},
    {".shstrtab", 3, 0, none, 0},
}};
constexpr std::array<Part, 5> part_of_place{text, rodata, data, bss, tbss};

constexpr std::uint64_t least_alignment = 32;
constexpr std::uint64_t largest_page = 64 * kibibyte;
constexpr std::uint16_t x86_64 = 62;

std::uint64_t rounded_up(std::uint64_t number, std::uint64_t step) {
  return (number + step - 1) / step * step;
}

template <class Record>
void put(std::string& bytes, const Record& record) {
  bytes.append(reinterpret_cast<const char*>(&record), sizeof record);
}

std::uint32_t add_text(std::string& table, std::string_view added) {
  const auto at = table.size();
  table.append(added).push_back('\0');
  return static_cast<std::uint32_t>(at);
}

class StubWriter {
 public:
  explicit StubWriter(const Exports& exports) : exports_(exports) {}

  std::string write() {
    add_text(parts_[dynstr], "");
    soname_ = add_text(parts_[dynstr], exports_.soname);
    add_versions();
    add_symbols();
    add_hash();
    write_dynamic();  // For its size.
    lay_out();
    write_dynamic();
    write_symbols();
    return whole_file();
  }

 private:
  void add_versions() {
    versions_.emplace_back();
    for (const auto& item : exports_.items) {
      add_once(versions_, item.version);
    }
    for (std::size_t i = 0; i < versions_.size(); ++i) {
      const auto& name = i == 0 ? exports_.soname : versions_[i];
      const std::array<std::uint32_t, 2> name_entry{i == 0 ? soname_ : add_text(parts_[dynstr], name), 0};
      const std::uint32_t to_next = i + 1 == versions_.size() ? 0 : sizeof(Definition) + sizeof name_entry;
      put(parts_[verdef], Definition{1, static_cast<std::uint16_t>(i == 0), static_cast<std::uint16_t>(i + 1), 1,
                                     classic_hash(name), sizeof(Definition), to_next});
      put(parts_[verdef], name_entry);
    }
  }

  // Each function has an address of its own, or a linker would take them for aliases.
  std::uint64_t place_code() {
    const auto at = parts_[text].size();
    parts_[text].append(4, exports_.machine == x86_64 ? '\xcc' : '\0');  // Elsewhere zeros are a trap.
    return at;
  }

  // A linker copies data into the program. It makes one copy for all names at an address, and aligns it as that
  // address is aligned.
  std::uint64_t place_data(Part section, std::uint64_t real_address) {
    constexpr std::uint64_t most_alignment = 4 * kibibyte;
    constexpr std::uint64_t most_padding = 16 * mebibyte;
    auto& bytes = parts_.at(section);
    const auto [placed, is_new] = data_places_.try_emplace({section, real_address});
    if (is_new) {
      const auto real_alignment = std::uint64_t{1} << std::countr_zero(real_address | most_alignment);
      const auto alignment = bytes.size() < most_padding ? std::max(real_alignment, least_alignment) : least_alignment;
      // An odd multiple is aligned no better by chance, so a stub's own stub is the same file.
      alignments_.at(section) = std::max(alignments_.at(section), 2 * alignment);
      placed->second = rounded_up(bytes.size() + alignment, 2 * alignment) - alignment;
      bytes.resize(placed->second + least_alignment);
    }
    return placed->second;
  }

  // So far each address is one within its section.
  void add_symbols() {
    symbols_.emplace_back();
    put(parts_[versym], std::uint16_t{0});
    for (const auto& item : exports_.items) {
      Symbol symbol{.name = add_text(parts_[dynstr], item.name),
                    .info = item.info,
                    .section = Symbol::absolute,
                    .size = item.size};
      if (item.place != Place::absolute) {
        const auto section = part_of_place.at(static_cast<std::size_t>(item.place));
        symbol.section = section;
        symbol.value = section == text ? place_code() : place_data(section, item.address);
      }
      symbols_.push_back(symbol);
      const auto index = std::ranges::find(versions_, item.version) - versions_.begin() + 1;
      put(parts_[versym], static_cast<std::uint16_t>(index + (item.is_hidden ? hidden_version : 0)));
    }
    parts_[dynsym].resize(symbols_.size() * sizeof(Symbol));
  }

  void add_hash() {
    const auto count = static_cast<std::uint32_t>(symbols_.size());
    const std::uint32_t bucket_count = count / 4 + 1;
    std::vector<std::uint32_t> words(std::size_t{2} + bucket_count + count);
    words[0] = bucket_count;
    words[1] = count;
    for (std::uint32_t i = 1; i < count; ++i) {
      words[2 + bucket_count + i] =
          std::exchange(words[2 + classic_hash(exports_.items[i - 1].name) % bucket_count], i);
    }
    for (const auto word : words) {
      put(parts_[hash], word);
    }
  }

  void write_dynamic() {
    const auto address = [&](Part part) { return sections_.at(part).address; };
    parts_[dynamic].clear();
    for (const auto& entry : std::initializer_list<Dynamic>{{Dynamic::soname, soname_},
                                                            {Dynamic::hash, address(hash)},
                                                            {Dynamic::symbols, address(dynsym)},
                                                            {Dynamic::symbol_size, sizeof(Symbol)},
                                                            {Dynamic::strings, address(dynstr)},
                                                            {Dynamic::strings_size, parts_[dynstr].size()},
                                                            {Dynamic::symbol_versions, address(versym)},
                                                            {Dynamic::definitions, address(verdef)},
                                                            {Dynamic::definition_count, versions_.size()},
                                                            {0, 0}}) {
      put(parts_[dynamic], entry);
    }
  }

  // The writable sections are a second segment, one page further on in memory than in the file.
  void lay_out() {
    for (std::size_t i = 0; i < part_count; ++i) {
      sections_.at(i).name = add_text(parts_[names], part_kinds.at(i).name);
    }
    std::uint64_t offset = sizeof(Header) + 3 * sizeof(Segment);
    for (std::size_t i = 1; i < part_count; ++i) {
      const auto& kind = part_kinds.at(i);
      const auto alignment = std::max(alignments_.at(i), least_alignment);
      offset = rounded_up(offset, alignment);
      const auto address = i == names ? 0 : offset + (i >= dynamic ? largest_page : 0);
      sections_.at(i) = {sections_.at(i).name, kind.type, kind.flags, address,   offset,
                         parts_.at(i).size(),  kind.link, 0,          alignment, kind.entry_size};
      offset += parts_.at(i).size();
    }
    sections_[dynsym].info = 1;  // The first symbol that is not local.
    sections_[verdef].info = static_cast<std::uint32_t>(versions_.size());
  }

  void write_symbols() {
    parts_[dynsym].clear();
    for (auto symbol : symbols_) {
      symbol.value += symbol.section < tbss ? sections_.at(symbol.section).address : 0;
      put(parts_[dynsym], symbol);
    }
  }

  std::string whole_file() {
    const auto& first_writable = sections_[dynamic];
    const auto table_at = rounded_up(sections_[names].offset + sections_[names].size, 8);
    const auto writable_segment = [&](std::uint32_t type, std::uint64_t file_size, std::uint64_t memory_size,
                                      std::uint64_t alignment) {
      return Segment{type,
                     Segment::readable | Segment::writable,
                     first_writable.offset,
                     first_writable.address,
                     first_writable.address,
                     file_size,
                     memory_size,
                     alignment};
    };
    std::string file;
    put(file, Header{.machine = exports_.machine,
                     .segments_at = sizeof(Header),
                     .sections_at = table_at,
                     .flags = exports_.flags,
                     .segment_count = 3,
                     .section_count = part_count,
                     .section_names = names});
    put(file, Segment{Segment::load, Segment::readable | Segment::executable, 0, 0, 0, first_writable.offset,
                      first_writable.offset, largest_page});
    put(file, writable_segment(Segment::load, sections_[bss].offset - first_writable.offset,
                               sections_[tbss].offset - first_writable.offset, largest_page));
    put(file, writable_segment(Segment::dynamic, first_writable.size, first_writable.size, 8));
    for (std::size_t i = 1; i < part_count; ++i) {
      file.resize(sections_.at(i).offset);
      file += parts_.at(i);
    }
    file.resize(table_at);
    put(file, sections_);
    return file;
  }

  const Exports& exports_;
  std::array<std::string, part_count> parts_;
  std::array<Section, part_count> sections_{};
  std::array<std::uint64_t, part_count> alignments_{};
  std::map<std::pair<Part, std::uint64_t>, std::uint64_t> data_places_;  // by section and real address
  std::vector<Symbol> symbols_;
  Strings versions_;  // by index, less one
  std::uint32_t soname_ = 0;
};

}  // namespace

std::string make_stub(const Exports& exports) {
  return StubWriter(exports).write();
}

}  // namespace cudaup::elf
