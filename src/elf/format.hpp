#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace cudaup::elf {

// The parts of 64-bit little-endian ELF that cudaup reads and writes. Windows has no <elf.h>.

struct Header {
  std::uint32_t magic = 0x464c457f;
  std::uint8_t word_size = 2;
  std::uint8_t byte_order = 1;
  std::uint8_t ident_version = 1;
  std::uint8_t abi = 0;
  std::uint64_t padding = 0;
  std::uint16_t type = 3;
  std::uint16_t machine = 0;
  std::uint32_t version = 1;
  std::uint64_t entry = 0;
  std::uint64_t segments_at = 0;
  std::uint64_t sections_at = 0;
  std::uint32_t flags = 0;
  std::uint16_t header_size = 64;
  std::uint16_t segment_size = 56;
  std::uint16_t segment_count = 0;
  std::uint16_t section_size = 64;
  std::uint16_t section_count = 0;
  std::uint16_t section_names = 0;
};

struct Segment {
  enum : std::uint8_t { load = 1, dynamic = 2, interpreter = 3 };
  enum : std::uint8_t { executable = 1, writable = 2, readable = 4 };
  std::uint32_t type;
  std::uint32_t flags;
  std::uint64_t offset;
  std::uint64_t address;
  std::uint64_t physical_address;
  std::uint64_t file_size;
  std::uint64_t memory_size;
  std::uint64_t alignment;
};

struct Section {
  std::uint32_t name;
  std::uint32_t type;
  std::uint64_t flags;
  std::uint64_t address;
  std::uint64_t offset;
  std::uint64_t size;
  std::uint32_t link;
  std::uint32_t info;
  std::uint64_t alignment;
  std::uint64_t entry_size;
};

struct Symbol {
  static constexpr std::uint16_t absolute = 0xfff1;
  enum : std::uint8_t { untyped = 0, object = 1, function = 2, thread_local_object = 6, chosen_at_load = 10 };

  [[nodiscard]] unsigned kind() const { return info & 0xfU; }
  [[nodiscard]] bool is_exported() const { return section != 0 && (info >> 4U) != 0; }

  std::uint32_t name;
  std::uint8_t info;
  std::uint8_t other;
  std::uint16_t section;
  std::uint64_t value;
  std::uint64_t size;
};

struct Dynamic {
  enum : std::uint32_t {  // NOLINT(performance-enum-size)
    needed = 1,
    hash = 4,
    strings = 5,
    symbols = 6,
    relocations = 7,
    strings_size = 10,
    symbol_size = 11,
    soname = 14,
    old_run_path = 15,
    run_path = 29,
    gnu_hash = 0x6ffffef5,
    symbol_versions = 0x6ffffff0,
    definitions = 0x6ffffffc,
    definition_count = 0x6ffffffd,
    version_needs = 0x6ffffffe,
  };
  std::uint64_t tag;
  std::uint64_t value;
};

// Of a symbol version. The first in a file is the library's own name.
struct Definition {
  std::uint16_t format;
  std::uint16_t is_own_name;
  std::uint16_t index;
  std::uint16_t name_count;
  std::uint32_t hash;
  std::uint32_t to_name;
  std::uint32_t to_next;
};

// The versions that a library needs of another. A NeededVersion follows for each.
struct Need {
  std::uint16_t format;
  std::uint16_t count;
  std::uint32_t file;
  std::uint32_t to_first;
  std::uint32_t to_next;
};

struct NeededVersion {
  std::uint32_t hash;
  std::uint16_t flags;
  std::uint16_t index;
  std::uint32_t name;
  std::uint32_t to_next;
};

struct GnuHash {
  std::uint32_t bucket_count;
  std::uint32_t first_symbol;
  std::uint32_t filter_words;
  std::uint32_t shift;
};

constexpr std::uint16_t hidden_version = 0x8000;

// Empty where the bytes end first.
template <class Record>
std::optional<Record> record_at(std::string_view bytes, std::uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(Record)) {
    return std::nullopt;
  }
  Record record{};
  std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

// Empty where it does not end within the bytes.
inline std::string_view text_at(std::string_view bytes, std::uint64_t offset) {
  const auto end = bytes.find('\0', offset);
  return end == std::string_view::npos ? std::string_view() : bytes.substr(offset, end - offset);
}

inline std::uint32_t classic_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4U) + static_cast<unsigned char>(letter);
    hash = (hash ^ ((hash >> 24U) & 0xf0U)) & 0x0fffffffU;
  }
  return hash;
}

inline std::uint32_t gnu_hash(std::string_view name) {
  std::uint32_t hash = 5381;
  for (const char letter : name) {
    hash = hash * 33 + static_cast<unsigned char>(letter);
  }
  return hash;
}

}  // namespace cudaup::elf
