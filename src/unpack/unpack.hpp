#pragma once

#include "base/byte_source.hpp"
#include "base/reporter.hpp"
#include "catalog/manifest.hpp"
#include "unpack/decode_pool.hpp"
#include "unpack/staged_files.hpp"

namespace cudaup {

struct UnpackJob {
  const Archive& archive;
  // What a redist archive is called, or which components an installer must yield besides the usual ones.
  Strings components;
  // Whether to keep a file, by its path in the component.
  std::function<bool(std::string_view)> keeps;
  Path folder;
  bool read_only;
  DecodePool& pool;
  Progress& progress;
  Reporter& reporter;
};

// Each component's files, by its name.
using StagedComponents = std::map<std::string, FileList>;

// Unpacks an archive of any source as StagedFiles does.
StagedComponents unpack(ByteSource& source, const UnpackJob& job, const Cancel& cancel);

}  // namespace cudaup
