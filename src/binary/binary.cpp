#include "binary/binary.hpp"

#include "binary/formats.hpp"

namespace cudaup {

Error damaged_binary(const std::string& cause) {
  return Error(Fault::input, "it is damaged", "build or download it again").because(cause);
}

void SymbolBudget::spend(std::uint64_t bytes) {
  spent_ += std::min(bytes, limit + 1);
  if (spent_ > limit) {
    throw Error(Fault::input, "it has more than the limit of 64 MiB of symbols",
                "link it with fewer exports, as with -fvisibility=hidden");
  }
}

void SymbolBudget::add(std::string_view name, Strings& names) {
  spend(name.size() + sizeof(std::string));
  if (!name.empty() && !name.starts_with("_Z") && !name.starts_with('?')) {
    names.emplace_back(name);
  }
}

std::optional<Binary> Binary::read(const Reader& reader, std::uint64_t size) {
  const auto magic = reader(0, 4);
  auto binary = magic.starts_with("MZ") ? read_pe(reader, size) : std::nullopt;
  if (magic == "\177ELF") {
    binary = read_elf(reader, size);
  }
  if (binary) {
    std::ranges::sort(binary->exports);
  }
  return binary;
}

std::optional<Binary> Binary::read(std::string_view bytes) {
  return read(elf::Image::reader_of(bytes), bytes.size());
}

std::optional<Binary> Binary::read_file(const Path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) {
    return std::nullopt;
  }
  const auto file = os::File::open(path);
  return read(elf::Image::reader_of(file), file.size());
}

}  // namespace cudaup
