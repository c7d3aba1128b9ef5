#pragma once

#include "base/error.hpp"
#include "elf/image.hpp"

namespace cudaup {

// A Linux or Windows program or library, as far as its loading goes. Symbols with C++ names are left out: CUDA's
// interfaces are C, and a framework has megabytes of the others.
struct Binary {
  using Reader = elf::Image::Reader;

  struct Import {
    std::string library;
    Strings symbols;
    bool is_delayed = false;  // Windows loads it at the first call
  };

  // Empty for anything but a 64-bit ELF or PE program or library. One that is damaged, or has more than 64 MiB of
  // symbols, is Fault::input.
  static std::optional<Binary> read(const Reader& reader, std::uint64_t size);
  static std::optional<Binary> read(std::string_view bytes);
  // Also empty for what is no regular file.
  static std::optional<Binary> read_file(const Path& path);

  [[nodiscard]] bool exports_symbol(const std::string& symbol) const {
    return std::ranges::binary_search(exports, symbol);
  }
  [[nodiscard]] std::string platform() const { return (is_windows ? "windows-" : "linux-") + processor; }

  bool is_windows = false;
  bool is_program = false;
  bool is_stub = false;   // it serves a linker, and does nothing
  std::string processor;  // as in a platform's name
  std::string soname;
  std::vector<Import> imports;
  Strings unversioned_symbols;  // imported from whichever library has them
  Strings exports;              // sorted
  Strings run_path;
  bool passes_run_path_on = false;  // an RPATH, unlike a RUNPATH, also serves the libraries that it loads
};

}  // namespace cudaup
