#pragma once

#include "binary/binary.hpp"
#include "catalog/library_names.hpp"

namespace cudaup {

// What one binary takes from one of CUDA's libraries, or from the driver's.
struct CudaImport {
  [[nodiscard]] Strings missing_from(const Binary& provider) const;

  std::string importer;  // for messages
  std::string file;
  LibraryName library;
  Strings symbols;
  bool is_delayed = false;
};

// The symbols that a program's own files export.
using OwnSymbols = std::function<bool(const std::string&)>;

// ELF names the library of a symbol only where that library has symbol versions. For one that has none, such as NCCL,
// the symbols are those that start with its name and are not the program's own.
std::vector<CudaImport> cuda_imports_of(const Binary& binary, const std::string& shown, const OwnSymbols& is_own);

// As in "cudaFoo, cudaBar and 3 more".
std::string some_of(const Strings& names);

}  // namespace cudaup
