#pragma once

#include "binary/binary.hpp"

namespace cudaup {

// The readers behind Binary::read.

std::optional<Binary> read_elf(const Binary::Reader& reader, std::uint64_t size);
std::optional<Binary> read_pe(const Binary::Reader& reader, std::uint64_t size);

Error damaged_binary(const std::string& cause);

// Bounds what a file can make its reader do, as tables may overlap and names may be shared.
class SymbolBudget {
 public:
  static constexpr std::uint64_t limit = 64 * mebibyte;

  void spend(std::uint64_t bytes);
  // Spends on the name, and adds it unless it is one of C++.
  void add(std::string_view name, Strings& names);

 private:
  std::uint64_t spent_ = 0;
};

}  // namespace cudaup
