#include <array>

#include "binary/formats.hpp"

namespace cudaup {
namespace {

// The parts of PE32+ that say what a file imports and exports. Addresses are relative to where it is loaded.

struct PeDirectory {
  std::uint32_t address;
  std::uint32_t size;
};

struct PeHeader {
  std::uint32_t signature;
  std::uint16_t machine;
  std::uint16_t section_count;
  std::array<std::uint32_t, 3> unused;
  std::uint16_t optional_size;  // of all from `magic` on
  std::uint16_t flags;
  std::uint16_t magic;
  std::uint8_t linker_major;
  std::array<std::uint8_t, 105> also_unused;
  std::uint32_t directory_count;
  std::array<PeDirectory, 16> directories;
};
static_assert(sizeof(PeHeader) == 24 + 240);

struct PeSection {
  std::array<char, 8> name;
  std::uint32_t memory_size;
  std::uint32_t address;
  std::uint32_t file_size;
  std::uint32_t offset;
  std::array<std::uint32_t, 4> unused;
};

struct PeImport {
  std::uint32_t symbols;
  std::array<std::uint32_t, 2> unused;
  std::uint32_t name;
  std::uint32_t slots;  // before loading, a copy of `symbols`
};

struct PeDelayedImport {
  std::uint32_t has_relative_addresses;
  std::uint32_t name;
  std::uint32_t handle;
  std::uint32_t slots;
  std::uint32_t symbols;
  std::array<std::uint32_t, 3> optional;
};

struct PeExports {
  std::array<std::uint32_t, 6> unused;
  std::uint32_t name_count;
  std::uint32_t functions;
  std::uint32_t names;
};

class PeReader {
 public:
  PeReader(const Binary::Reader& reader, std::uint64_t size, const PeHeader& header, std::uint64_t header_at)
      : reader_(reader), header_(header) {
    const auto table =
        reader(header_at + offsetof(PeHeader, magic) + header.optional_size, header.section_count * sizeof(PeSection));
    for (std::size_t i = 0; i < header.section_count; ++i) {
      const auto section = elf::record_at<PeSection>(table, i * sizeof(PeSection));
      if (!section || (section->file_size > 0 && std::uint64_t{section->offset} + section->file_size > size)) {
        throw damaged_binary("it ends before its sections do");
      }
      sections_[section->address] = *section;
    }
  }

  Binary read(const std::string& processor) {
    constexpr std::uint16_t is_dll = 0x2000;
    constexpr std::uint8_t gnu_linker = 2;
    binary_.is_windows = true;
    binary_.is_program = (header_.flags & is_dll) == 0;
    binary_.processor = processor;
    for_each_entry<PeImport>(directory(imports), [&](const PeImport& entry) {
      add_import(entry.name, entry.symbols != 0 ? entry.symbols : entry.slots, false);
    });
    for_each_entry<PeDelayedImport>(directory(delayed_imports),
                                    [&](const PeDelayedImport& entry) { add_import(entry.name, entry.symbols, true); });
    if (directory(delayed_imports) == 0 && header_.linker_major == gnu_linker) {
      search_for_delayed_imports();
    }
    read_exports();
    return std::move(binary_);
  }

 private:
  enum Directory : std::uint8_t { exports = 0, imports = 1, delayed_imports = 13 };

  [[nodiscard]] std::uint32_t directory(Directory which) const {
    return which < header_.directory_count ? header_.directories.at(which).address : 0;
  }

  // Never past the section's end.
  [[nodiscard]] std::string bytes_at(std::uint64_t address, std::uint64_t size) const {
    const auto next = sections_.upper_bound(address);
    if (next == sections_.begin()) {
      return "";
    }
    const auto& section = std::prev(next)->second;
    const auto within = address - section.address;
    return within < section.file_size ? reader_(section.offset + within, std::min(size, section.file_size - within))
                                      : "";
  }

  template <class Record>
  Record record(std::uint64_t address) {
    budget_.spend(sizeof(Record));
    const auto found = elf::record_at<Record>(bytes_at(address, sizeof(Record)), 0);
    if (!found) {
      throw damaged_binary("its imports or exports lie outside the file");
    }
    return *found;
  }

  // A longer one is cut short.
  [[nodiscard]] std::string name_at(std::uint64_t address) const {
    constexpr std::size_t longest_name = 512;
    const auto bytes = bytes_at(address, longest_name);
    return bytes.substr(0, bytes.find('\0'));
  }

  template <class Entry, class Take>
  void for_each_entry(std::uint64_t address, const Take& take) {
    for (; address != 0; address += sizeof(Entry)) {
      const auto entry = record<Entry>(address);
      if (entry.name == 0) {
        return;
      }
      take(entry);
    }
  }

  void add_import(std::uint32_t name, std::uint64_t symbols, bool is_delayed) {
    constexpr std::size_t most_dlls = 4096;
    constexpr std::uint64_t hint_size = 2;
    Binary::Import import{name_at(name), {}, is_delayed};
    if (import.library.empty() || binary_.imports.size() == most_dlls) {
      throw damaged_binary("it imports from a DLL with no name, or from more than 4096");
    }
    for (auto entry = record<std::uint64_t>(symbols); entry != 0;
         entry = record<std::uint64_t>(symbols += sizeof entry)) {
      if (const bool is_by_number = entry >> 63U != 0; !is_by_number) {
        budget_.add(name_at(entry + hint_size), import.symbols);
      }
    }
    binary_.imports.push_back(std::move(import));
  }

  bool has_the_shape_of(const PeDelayedImport& entry) {
    if (entry.has_relative_addresses != 1 || entry.optional != std::array<std::uint32_t, 3>{} || entry.name == 0 ||
        entry.handle == 0 || entry.slots == 0 || entry.symbols == 0) {
      return false;
    }
    budget_.spend(sizeof entry);
    return lower(name_at(entry.name)).ends_with(".dll") && !bytes_at(entry.symbols, 1).empty();
  }

  // MinGW's dlltool writes delayed imports that its linker lists in no directory.
  void search_for_delayed_imports() {
    Strings searched;
    for (const auto& [address, section] : sections_) {
      const std::string name(section.name.begin(), std::ranges::find(section.name, '\0'));
      if (!matches_any(name, {".text", ".rdata", ".data", ".didat"}) || contains(searched, name)) {
        continue;
      }
      searched.push_back(name);
      for (std::uint64_t start = 0; start < section.file_size; start += mebibyte) {
        const auto bytes = bytes_at(address + start, mebibyte + sizeof(PeDelayedImport) - 1);
        for (auto at = bytes.find('\1'); at != std::string::npos; at = bytes.find('\1', at + 1)) {
          if (const auto entry = elf::record_at<PeDelayedImport>(bytes, at); entry && has_the_shape_of(*entry)) {
            add_import(entry->name, entry->symbols, true);
          }
        }
      }
    }
  }

  void read_exports() {
    const auto table = directory(exports) != 0 ? record<PeExports>(directory(exports)) : PeExports{};
    for (std::uint64_t i = 0; i < table.name_count; ++i) {
      budget_.add(name_at(record<std::uint32_t>(table.names + i * sizeof(std::uint32_t))), binary_.exports);
    }
  }

  const Binary::Reader& reader_;
  PeHeader header_;
  std::map<std::uint64_t, PeSection> sections_;  // by address
  SymbolBudget budget_;
  Binary binary_;
};

}  // namespace

std::optional<Binary> read_pe(const Binary::Reader& reader, std::uint64_t size) {
  constexpr std::uint64_t pointer_to_header = 0x3c;
  constexpr std::uint16_t magic_of_64_bits = 0x20b;
  const std::map<unsigned, std::string> processors{{0x8664, "x86_64"}, {0xaa64, "arm64"}};
  const auto header_at = little_endian(reader(pointer_to_header, 4));
  const auto bytes = reader(header_at, sizeof(PeHeader));
  if (!bytes.starts_with(std::string_view("PE\0\0", 4))) {
    return std::nullopt;
  }
  const auto header = elf::record_at<PeHeader>(bytes, 0);
  if (!header) {
    throw damaged_binary("it ends within its header");
  }
  if (header->magic != magic_of_64_bits || !processors.contains(header->machine)) {
    return std::nullopt;
  }
  return PeReader(reader, size, *header, header_at).read(processors.at(header->machine));
}

}  // namespace cudaup
