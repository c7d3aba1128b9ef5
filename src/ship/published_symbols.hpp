#pragma once

#include "binary/cuda_imports.hpp"
#include "choose/context.hpp"
#include "ship/requirements.hpp"

namespace cudaup {

// Whether the versions of one of NVIDIA's wheels that some requirements allow have the symbols that are imported.
struct PublishedSymbols {
  std::string unchecked;                   // why they could not be read
  std::optional<Version> lacking_version;  // an allowed one that lacks some
  std::string importer;
  std::string library;
  Strings missing;
  std::optional<Version> first_with_all;  // empty where no version has them
};

// It reads the symbols of the oldest version that the requirements name, or with no such bound of the newest, by
// ranges of the wheel. With no requirement it reads the oldest that there is. An index that fails is no error.
PublishedSymbols look_up_symbols(const NvidiaWheel& wheel, const std::vector<CudaImport>& imports,
                                 const std::vector<Requirement>& requirements, const Platform& platform,
                                 Context& context);

}  // namespace cudaup
