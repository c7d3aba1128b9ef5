#include "binary/cuda_imports.hpp"

#include <fmt/format.h>

#include "catalog/shipping.hpp"

namespace cudaup {
namespace {

std::string symbol_prefix(const LibraryName& library) {
  const auto listed = value_of(shipping_facts().symbol_prefixes, library.stem);
  return listed.empty() ? library.stem.substr(3) : listed;
}

// cublasCreate does, and cublasish does not.
bool starts_with_word(const std::string& symbol, const std::string& word) {
  return symbol.starts_with(word) && symbol.size() > word.size() &&
         std::islower(static_cast<unsigned char>(symbol[word.size()])) == 0;
}

}  // namespace

Strings CudaImport::missing_from(const Binary& provider) const {
  auto missing = symbols;
  std::erase_if(missing, [&](const std::string& symbol) { return provider.exports_symbol(symbol); });
  std::ranges::sort(missing);
  return missing;
}

std::vector<CudaImport> cuda_imports_of(const Binary& binary, const std::string& shown, const OwnSymbols& is_own) {
  std::vector<CudaImport> imports;
  std::map<std::string, std::size_t, std::greater<>> without_versions;  // by prefix: cublasLt before cublas
  for (const auto& import : binary.imports) {
    const auto library = LibraryName::read(import.library);
    if (!library || !library->is_cudas()) {
      continue;
    }
    if (import.symbols.empty() && !library->is_drivers) {
      without_versions.emplace(symbol_prefix(*library), imports.size());
    }
    imports.push_back({shown, import.library, *library, import.symbols, import.is_delayed});
  }
  for (const auto& symbol : binary.unversioned_symbols) {
    const auto* found =
        find_first(without_versions, [&](const auto& one) { return starts_with_word(symbol, one.first); });
    if (found != nullptr && !is_own(symbol)) {
      imports[found->second].symbols.push_back(symbol);
    }
  }
  return imports;
}

std::string some_of(const Strings& names) {
  constexpr std::size_t most_named = 3;
  auto named = names;
  named.resize(std::min(names.size(), most_named));
  return printable(join(named, ", ")) +
         (names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "");
}

}  // namespace cudaup
