#pragma once

#include "elf/image.hpp"

namespace cudaup::elf {

// What a linker learns from a shared library.
struct Exports {
  struct Item {
    enum class Place : std::uint8_t { code, constant, data, zeroed, per_thread, absolute };

    std::string name;
    std::string version;     // empty for none
    bool is_hidden = false;  // an older version, which is not linked against
    std::uint8_t info = 0;   // its binding and kind
    Place place = Place::code;
    std::uint64_t size = 0;  // of data, which a program may copy
    // Of data. It tells a linker which names are one object, and how a copy must be aligned.
    std::uint64_t address = 0;

    auto operator<=>(const Item&) const = default;  // NOLINT(modernize-use-nullptr): it sees a hidden 0
  };

  // The same for a library and for its stub.
  [[nodiscard]] std::string text() const;

  std::uint16_t machine = 0;
  std::uint32_t flags = 0;
  std::string soname;
  std::vector<Item> items;  // sorted
};

// A library's symbol tables. Each but the first may run on past its end.
struct Tables {
  std::string symbols;
  std::string strings;
  std::string symbol_versions;  // this and the next are empty where it defines no versions
  std::string definitions;
  std::string soname;
};

// Each is empty where the tables cannot be read, or are malformed.
std::optional<Exports> exports_in(const Image& image, const Tables& tables);
std::optional<Exports> exports_of(const Image& image);

// By its hash table, which leaves out the imports of a file that exports nothing.
std::uint64_t count_symbols(const Image& image);
// How many symbols the table at the start of `bytes` stands for. Zero where it is none, or is cut short.
std::uint64_t symbols_in_gnu_hash(std::string_view bytes);

}  // namespace cudaup::elf
