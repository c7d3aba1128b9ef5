#include "elf/exports.hpp"

#include <fmt/format.h>

#include <bit>

namespace cudaup::elf {
namespace {

// By index. The library's own name stands for no version.
std::map<unsigned, std::string> read_versions(std::string_view bytes, std::string_view strings) {
  std::map<unsigned, std::string> versions{{1, ""}};

  std::uint64_t at = 0;
  while (const auto definition = record_at<Definition>(bytes, at)) {
    const auto name = text_at(strings, record_at<std::uint32_t>(bytes, at + definition->to_name).value_or(0));
    if (classic_hash(name) == definition->hash) {
      versions.emplace(definition->index, name);
    }
    at = definition->to_next == 0 ? bytes.size() : at + definition->to_next;
  }
  return versions;
}

Exports::Item::Place place_of(const Symbol& symbol, const Image& image) {
  using enum Exports::Item::Place;
  if (symbol.section == Symbol::absolute || symbol.kind() == Symbol::thread_local_object) {
    return symbol.section == Symbol::absolute ? absolute : per_thread;
  }
  const auto* segment = image.segment_with(symbol.value);
  if (segment != nullptr && (segment->flags & Segment::writable) == 0) {
    return symbol.kind() == Symbol::object || (segment->flags & Segment::executable) == 0 ? constant : code;
  }
  return segment != nullptr && symbol.value - segment->address < segment->file_size ? data : zeroed;
}

}  // namespace

std::string Exports::text() const {
  auto text = fmt::format("{} {} {}\n", machine, flags, soname);
  for (const auto& item : items) {
    fmt::format_to(std::back_inserter(text), "{} {} {} {} {}\n", item.name, item.version, item.is_hidden, item.info,
                   item.size);
  }
  return text;
}

std::uint64_t symbols_in_gnu_hash(std::string_view bytes) {
  const auto table = record_at<GnuHash>(bytes, 0);
  if (!table || table->bucket_count == 0 || table->first_symbol == 0 || !std::has_single_bit(table->filter_words) ||
      table->shift >= 32) {
    return 0;
  }
  const auto buckets = sizeof(GnuHash) + std::uint64_t{8} * table->filter_words;
  const auto chains = buckets + std::uint64_t{4} * table->bucket_count;
  if (chains > bytes.size()) {
    return 0;
  }
  // Each bucket names its first symbol, in rising order, and the low bit of a hash ends a chain.
  std::uint64_t next = table->first_symbol;
  for (auto at = buckets; at < chains; at += 4) {
    const auto first = record_at<std::uint32_t>(bytes, at).value_or(0);
    if (first != 0 && first != next) {
      return 0;
    }
    for (bool is_last = first == 0; !is_last; ++next) {
      const auto hash = record_at<std::uint32_t>(bytes, chains + 4 * (next - table->first_symbol));
      if (!hash) {
        return 0;
      }
      is_last = (*hash & 1U) != 0;
    }
  }
  return next;
}

std::optional<Exports> exports_in(const Image& image, const Tables& tables) {
  if (tables.symbols.empty() || tables.soname.empty()) {
    return std::nullopt;
  }
  const auto versions = read_versions(tables.definitions, tables.strings);
  Exports exports{image.header().machine, image.header().flags, tables.soname};
  std::uint64_t name_bytes = 0;
  for (std::uint64_t i = 1; i * sizeof(Symbol) < tables.symbols.size(); ++i) {
    const auto symbol = record_at<Symbol>(tables.symbols, i * sizeof(Symbol));
    const auto index = tables.definitions.empty() ? std::optional<std::uint16_t>(1)
                                                  : record_at<std::uint16_t>(tables.symbol_versions, 2 * i);
    if (!symbol || !index) {
      return std::nullopt;
    }
    if (!symbol->is_exported()) {
      continue;
    }
    const auto name = text_at(tables.strings, symbol->name);
    const auto version = versions.find(*index & (hidden_version - 1U));
    name_bytes += name.size() + (version != versions.end() ? version->second.size() : 0);
    if (name.empty() || version == versions.end() || name_bytes > 64 * mebibyte) {
      return std::nullopt;
    }
    const auto place = place_of(*symbol, image);
    const bool is_code = symbol->kind() == Symbol::function || symbol->kind() == Symbol::chosen_at_load;
    exports.items.push_back({std::string(name), version->second, (*index & hidden_version) != 0, symbol->info, place,
                             is_code ? 0 : symbol->size, is_code ? 0 : symbol->value});
  }
  std::ranges::sort(exports.items);
  return exports;
}

std::uint64_t count_symbols(const Image& image) {
  std::uint64_t count = record_at<std::uint32_t>(image.table(Dynamic::hash, 8), 4).value_or(0);
  // A GNU hash table does not say how long it is.
  for (std::uint64_t size = 32 * kibibyte; count == 0 && size <= 8 * mebibyte; size *= 16) {
    count = symbols_in_gnu_hash(image.table(Dynamic::gnu_hash, size));
  }
  return count;
}

std::optional<Exports> exports_of(const Image& image) {
  const auto count = count_symbols(image);
  const Tables tables{image.table(Dynamic::symbols, count * sizeof(Symbol)),
                      image.table(Dynamic::strings, image.dynamic_value(Dynamic::strings_size).value_or(0)),
                      image.table(Dynamic::symbol_versions, 2 * count),
                      image.table(Dynamic::definitions, 64 * kibibyte), image.soname()};
  const bool is_whole = tables.symbols.size() == count * sizeof(Symbol) &&
                        tables.definitions.empty() == !image.dynamic_value(Dynamic::definitions);
  return is_whole ? exports_in(image, tables) : std::nullopt;
}

}  // namespace cudaup::elf
