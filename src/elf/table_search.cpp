#include "elf/table_search.hpp"

namespace cudaup::elf {
namespace {

// A run of symbols that starts with the null symbol.
struct SymbolRun {
  std::uint64_t at;
  std::vector<Symbol> symbols;
};

bool is_plausible(const Symbol& symbol) {
  constexpr unsigned unique = 10;
  constexpr unsigned most_sections = 1000;
  const unsigned binding = symbol.info >> 4U;
  return (binding <= 2 || binding == unique) && (symbol.info != 0 || symbol.name != 0) && symbol.name < 64 * mebibyte &&
         (symbol.kind() <= Symbol::thread_local_object || symbol.kind() == Symbol::chosen_at_load) &&
         (symbol.section < most_sections || symbol.section == Symbol::absolute) &&
         (symbol.value | symbol.size) >> 36U == 0;
}

// The longest. It may run on into the next table; the hash table has the true count.
SymbolRun find_symbols(std::string_view bytes) {
  const std::string null_symbol(sizeof(Symbol), '\0');
  SymbolRun best{};
  std::ptrdiff_t most_exports = 0;
  for (std::uint64_t at = sizeof(Header); at + sizeof(Symbol) <= bytes.size(); at += 8) {
    if (bytes.substr(at, sizeof(Symbol)) != null_symbol) {
      continue;
    }
    SymbolRun run{at, {Symbol{}}};
    const auto next = [&] { return record_at<Symbol>(bytes, at + run.symbols.size() * sizeof(Symbol)); };
    for (auto symbol = next(); symbol && is_plausible(*symbol); symbol = next()) {
      run.symbols.push_back(*symbol);
    }
    const auto is_named_export = [](const Symbol& symbol) { return symbol.is_exported() && symbol.name != 0; };
    const auto exports = std::ranges::count_if(run.symbols, is_named_export);
    if (exports > most_exports) {
      most_exports = exports;
      best = std::move(run);
    }
  }
  return best;
}

class Search {
 public:
  explicit Search(std::string_view bytes) : bytes_(bytes), run_(find_symbols(bytes)) {}

  std::optional<Tables> tables(const std::string& file_name) {
    if (!find_strings()) {
      return std::nullopt;
    }
    Tables tables{std::string(bytes_.substr(run_.at, run_.symbols.size() * sizeof(Symbol))),
                  std::string(bytes_.substr(strings_))};
    bool has_seen_needs = false;
    for (std::uint64_t at = sizeof(Header); at < bytes_.size(); at += 4) {
      if (const auto name = own_name_at(at); !name.empty()) {
        const auto versions_at = symbol_versions_before(at);
        tables.symbol_versions = bytes_.substr(versions_at, 2 * run_.symbols.size());
        tables.definitions = bytes_.substr(at);
        tables.soname = name;
        return versions_at != 0 ? std::optional(tables) : std::nullopt;
      }
      has_seen_needs = has_seen_needs || has_need_at(at);
    }
    // Definitions come before the needs, so there are none further on.
    tables.soname = has_seen_needs && tables.strings.find(file_name + '\0') != std::string::npos ? file_name : "";
    return tables;
  }

 private:
  [[nodiscard]] std::string_view name_at(std::uint64_t offset) const {
    constexpr std::size_t longest_name = 16 * kibibyte;
    return text_at(bytes_.substr(std::min<std::uint64_t>(strings_ + offset, bytes_.size()), longest_name), 0);
  }

  [[nodiscard]] std::uint32_t word_at(std::uint64_t at) const {
    return record_at<std::uint32_t>(bytes_, at).value_or(0);
  }

  // Also cuts the run of symbols to its true length.
  bool find_strings() {
    constexpr int most_candidates = 4;
    int candidates = 0;
    for (std::uint64_t at = sizeof(Header); at < bytes_.size() && candidates < most_candidates; at += 4) {
      // A table for these symbols has no more buckets than a few times their number.
      if (word_at(at) == 0 || word_at(at) > 4 * run_.symbols.size() + 16) {
        continue;
      }
      const auto gnu_count = at % 8 == 0 ? symbols_in_gnu_hash(bytes_.substr(at, 24 * run_.symbols.size() + 256)) : 0;
      const bool is_gnu = gnu_count > word_at(at + 4) && is_about_the_run(gnu_count);
      const auto count = is_gnu ? gnu_count : word_at(at + 4);
      if (!is_about_the_run(count) || (!is_gnu && !has_classic_shape(at))) {
        continue;
      }
      ++candidates;
      for (strings_ = bytes_.find('\0'); strings_ != std::string_view::npos;
           strings_ = bytes_.find('\0', strings_ + 1)) {
        if (is_gnu ? matches_gnu_hash(at, count) : matches_classic_hash(at, count)) {
          run_.symbols.resize(count);
          return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] bool is_about_the_run(std::uint64_t count) const {
    constexpr std::uint64_t longest_overrun = 4;
    return count > 1 && count <= run_.symbols.size() && count + longest_overrun >= run_.symbols.size();
  }

  // Every symbol with a name is in exactly one chain.
  [[nodiscard]] bool has_classic_shape(std::uint64_t table) const {
    const std::uint64_t count = word_at(table + 4);
    std::vector<bool> is_chained(count);
    for (std::uint64_t i = 0; i < word_at(table) + count; ++i) {
      const auto symbol = word_at(table + 8 + 4 * i);
      if (symbol >= count || (symbol != 0 && is_chained[symbol])) {
        return false;
      }
      is_chained[symbol] = true;
    }
    return is_chained.back();
  }

  [[nodiscard]] bool matches_gnu_hash(std::uint64_t at, std::uint64_t count) const {
    const auto table = record_at<GnuHash>(bytes_, at).value_or(GnuHash{});
    const auto chains =
        at + sizeof(GnuHash) + std::uint64_t{8} * table.filter_words + std::uint64_t{4} * table.bucket_count;
    for (std::uint64_t i = table.first_symbol; i < count; ++i) {
      if ((gnu_hash(name_at(run_.symbols[i].name)) | 1U) != (word_at(chains + 4 * (i - table.first_symbol)) | 1U)) {
        return false;
      }
    }
    return true;
  }

  // This table keeps no hashes, only which bucket each name falls in. That proves little of a handful of names.
  [[nodiscard]] bool matches_classic_hash(std::uint64_t at, std::uint64_t count) const {
    constexpr std::uint64_t fewest_to_prove = 16;
    const std::uint64_t bucket_count = word_at(at);
    std::uint64_t matched = 0;
    for (std::uint64_t bucket = 0; bucket < bucket_count; ++bucket) {
      for (auto i = word_at(at + 8 + 4 * bucket); i != 0; i = word_at(at + 8 + 4 * (bucket_count + i)), ++matched) {
        const auto name = name_at(run_.symbols[i].name);
        if (matched == count || name.empty() || classic_hash(name) % bucket_count != bucket) {
          return false;
        }
      }
    }
    return bucket_count >= fewest_to_prove && matched >= fewest_to_prove;
  }

  [[nodiscard]] std::string_view own_name_at(std::uint64_t at) const {
    const auto first = record_at<Definition>(bytes_, at);
    if (!first || first->format != 1 || first->is_own_name != 1 || first->index != 1) {
      return {};
    }
    const auto name = name_at(word_at(at + first->to_name));
    return classic_hash(name) == first->hash ? name : std::string_view();
  }

  [[nodiscard]] bool has_need_at(std::uint64_t at) const {
    const auto need = record_at<Need>(bytes_, at);
    if (!need || need->format != 1 || need->count == 0) {
      return false;
    }
    const auto name = name_at(word_at(at + need->to_first + 8));
    return !name.empty() && classic_hash(name) == word_at(at + need->to_first);
  }

  // They end at the definitions, but for padding. Zero unless exactly one place fits.
  [[nodiscard]] std::uint64_t symbol_versions_before(std::uint64_t definitions) const {
    const auto size = 2 * run_.symbols.size();
    std::uint64_t found = 0;
    for (std::uint64_t padding = 0; padding < 8 && size + padding < definitions; padding += 2) {
      const auto at = definitions - padding - size;
      const auto index = [&](std::size_t i) { return record_at<std::uint16_t>(bytes_, at + 2 * i).value_or(0); };
      bool fits = index(0) == 0 && bytes_.substr(at + size, padding).find_first_not_of('\0') == std::string_view::npos;
      for (std::size_t i = 1; fits && i < run_.symbols.size(); ++i) {
        fits = !run_.symbols[i].is_exported() || index(i) != 0;
      }
      if (fits && std::exchange(found, at) != 0) {
        return 0;
      }
    }
    return found;
  }

  std::string_view bytes_;
  SymbolRun run_;
  std::uint64_t strings_ = 0;
};

}  // namespace

std::optional<Exports> exports_from_ends(const Ends& ends, const std::string& file_name) {
  const auto image = Image::of(ends.start);
  if (!image || image->segments().empty()) {
    return std::nullopt;
  }
  if (ends.start.size() == ends.file_size) {
    return exports_of(*image);
  }
  const auto* first = image->segment_with(0);
  auto bytes = ends.start.substr(0, first != nullptr ? first->file_size : 0);
  // What patchelf moved is in segments of its own, behind all others.
  const auto end_at = ends.file_size - ends.end.size();
  for (const auto& segment : image->segments()) {
    if (segment.type == Segment::load && segment.offset >= end_at && segment.offset < ends.file_size &&
        bytes.size() < 16 * mebibyte) {
      bytes.resize((bytes.size() + 7) / 8 * 8 + segment.offset % 8);
      bytes += ends.end.substr(segment.offset - end_at, segment.file_size);
    }
  }
  auto tables = Search(bytes).tables(file_name);
  if (tables && tables->soname.empty()) {
    tables->soname = image->soname();  // Empty too, unless the dynamic section lies near the start.
  }
  return tables ? exports_in(*image, *tables) : std::nullopt;
}

}  // namespace cudaup::elf
