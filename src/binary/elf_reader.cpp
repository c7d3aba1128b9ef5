#include "binary/formats.hpp"
#include "catalog/shipping.hpp"
#include "elf/exports.hpp"

namespace cudaup {
namespace {

using elf::Dynamic;
using elf::record_at;
using elf::Segment;

class ElfReader {
 public:
  ElfReader(const elf::Image& image, const Binary::Reader& reader, std::uint64_t size)
      : image_(image), reader_(reader), size_(size) {}

  Binary read(const std::string& processor) {
    require_whole();
    binary_.processor = processor;
    binary_.is_program = image_.header().type == fixed_program || segment_of(Segment::interpreter) != nullptr;
    binary_.soname = image_.soname();
    binary_.run_path = image_.run_path();
    binary_.passes_run_path_on = !image_.dynamic_value(Dynamic::run_path);
    for (const auto& library : image_.needed()) {
      budget_.spend(library.size());
      binary_.imports.push_back({library});
    }
    if (image_.dynamic_value(Dynamic::symbols)) {
      read_symbols();
    }
    binary_.is_stub = is_stub();
    return std::move(binary_);
  }

  static constexpr std::uint16_t fixed_program = 2;
  static constexpr std::uint16_t shared_object = 3;

 private:
  [[nodiscard]] const Segment* segment_of(std::uint32_t type) const {
    return find_first(image_.segments(), [&](const Segment& one) { return one.type == type && one.file_size > 0; });
  }

  void require_whole() const {
    const auto is_cut = [&](const Segment& one) {
      return one.type == Segment::load && one.file_size > 0 &&
             (one.offset > size_ || one.file_size > size_ - one.offset);
    };
    if (image_.segments().size() != image_.header().segment_count || std::ranges::any_of(image_.segments(), is_cut)) {
      throw damaged_binary("it ends before its segments do");
    }
    if (segment_of(Segment::dynamic) != nullptr && !image_.dynamic_value(Dynamic::strings)) {
      throw damaged_binary("its dynamic section makes no sense");
    }
  }

  [[nodiscard]] std::uint64_t count_symbols() const {
    constexpr std::uint32_t dynamic_symbols = 11;
    const auto& header = image_.header();
    const auto sections = reader_(header.sections_at, header.section_count * sizeof(elf::Section));
    for (std::uint64_t at = 0; const auto section = record_at<elf::Section>(sections, at); at += sizeof(elf::Section)) {
      if (section->type == dynamic_symbols) {
        return section->size / sizeof(elf::Symbol);
      }
    }
    return elf::count_symbols(image_);
  }

  [[nodiscard]] std::string whole_table(std::uint64_t tag, std::uint64_t size) const {
    SymbolBudget().spend(size);
    auto bytes = image_.table(tag, size);
    if (bytes.size() != size) {
      throw damaged_binary("its symbols lie outside the file");
    }
    return bytes;
  }

  // By version index, the import whose library has that version.
  std::map<unsigned, Binary::Import*> read_version_needs(std::string_view strings) {
    const auto bytes = image_.table(Dynamic::version_needs, 64 * kibibyte);
    std::map<unsigned, Binary::Import*> providers;
    for (std::uint64_t at = 0; const auto need = record_at<elf::Need>(bytes, at);) {
      const auto library = elf::text_at(strings, need->file);
      budget_.spend(library.size() + binary_.imports.size() + need->count * sizeof(elf::NeededVersion));
      auto* import = find_first(binary_.imports, [&](const Binary::Import& one) { return one.library == library; });
      auto version_at = at + need->to_first;
      for (unsigned i = 0; i < need->count && import != nullptr; ++i) {
        const auto version = record_at<elf::NeededVersion>(bytes, version_at).value_or(elf::NeededVersion{});
        providers.emplace(version.index, import);
        version_at += version.to_next;
      }
      at = need->to_next == 0 ? bytes.size() : at + need->to_next;
    }
    return providers;
  }

  void read_symbols() {
    constexpr unsigned weak = 2;
    const auto count = count_symbols();
    const auto symbols = whole_table(Dynamic::symbols, count * sizeof(elf::Symbol));
    const auto strings = whole_table(Dynamic::strings, image_.dynamic_value(Dynamic::strings_size).value_or(0));
    const auto versions = image_.table(Dynamic::symbol_versions, 2 * count);
    const auto providers = read_version_needs(strings);
    if (!strings.ends_with('\0')) {
      throw damaged_binary("its symbols' names have no end");
    }
    for (std::uint64_t i = 1; i < count; ++i) {
      const auto symbol = record_at<elf::Symbol>(symbols, i * sizeof(elf::Symbol)).value_or(elf::Symbol{});
      const auto name = elf::text_at(strings, symbol.name);
      const unsigned version = record_at<std::uint16_t>(versions, 2 * i).value_or(0) & (elf::hidden_version - 1U);
      // Data that a program copies is defined in it, and imported all the same.
      const auto provider = version > 1 ? providers.find(version) : providers.end();
      if (symbol.section == 0 && symbol.info >> 4U == weak) {
        budget_.spend(name.size());
      } else if (provider != providers.end()) {
        budget_.add(name, provider->second->symbols);
      } else {
        budget_.add(name, symbol.section == 0 ? binary_.unversioned_symbols : binary_.exports);
      }
    }
  }

  // A stub needs nothing and relocates nothing. cudaup's have three segments, and NVIDIA's say what they are.
  [[nodiscard]] bool is_stub() const {
    if (binary_.is_program || !binary_.imports.empty() || binary_.exports.empty() ||
        image_.dynamic_value(Dynamic::relocations)) {
      return false;
    }
    return image_.segments().size() == 3 ||
           reader_(0, 2 * mebibyte).find(shipping_facts().stub_text) != std::string::npos;
  }

  const elf::Image& image_;
  const Binary::Reader& reader_;
  std::uint64_t size_;
  SymbolBudget budget_;
  Binary binary_;
};

}  // namespace

std::optional<Binary> read_elf(const Binary::Reader& reader, std::uint64_t size) {
  if (size < sizeof(elf::Header)) {
    throw damaged_binary("it ends within its header");
  }
  const std::map<unsigned, std::string> processors{{21, "ppc64le"}, {62, "x86_64"}, {183, "arm64"}};
  const auto image = elf::Image::read_with(reader);
  const auto header = image ? image->header() : elf::Header{};
  // Object files and GPU code are ELF too.
  if (!image || !processors.contains(header.machine) ||
      (header.type != ElfReader::fixed_program && header.type != ElfReader::shared_object)) {
    return std::nullopt;
  }
  return ElfReader(*image, reader, size).read(processors.at(header.machine));
}

}  // namespace cudaup
