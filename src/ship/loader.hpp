#pragma once

#include <deque>
#include <set>

#include "binary/cuda_imports.hpp"
#include "ship/shipment.hpp"

namespace cudaup {

// What the loader finds at the destination besides the shipped files.
struct Surroundings {
  std::vector<Path> search_path;                // as LD_LIBRARY_PATH or PATH would give
  std::function<bool(const Path&)> has_folder;  // whether a folder of this machine will be there too
};

// How the search for one of CUDA's libraries went, while one shipped file was being loaded.
struct Lookup {
  [[nodiscard]] const CudaImport& first() const { return imports.front(); }

  const ShippedFile* root;
  const ShippedFile* importer;      // the first, whose run path decides
  std::vector<CudaImport> imports;  // of each file that needs it
  std::vector<Path> searched;
  const ShippedFile* found = nullptr;
};

// Does what glibc's loader and Windows' do to find libraries, and runs nothing. The system's own folders are left out,
// as those of this machine say nothing of another's.
class Loader {
 public:
  Loader(const Shipment& shipment, Surroundings surroundings);

  // Loads each shipped file that no other one loads. The result points into this loader and the shipment.
  std::vector<Lookup> load_all();

 private:
  void load(const ShippedFile& root, std::vector<Lookup>& lookups);
  [[nodiscard]] std::vector<Path> folders_for(const ShippedFile& file, const ShippedFile& root,
                                              const std::vector<Path>& inherited) const;
  const ShippedFile* find(const std::string& name, const std::vector<Path>& folders, const Binary& importer);
  const ShippedFile* file_in(const Path& folder, const std::string& name);

  const Shipment& shipment_;
  Surroundings surroundings_;
  std::vector<Path> dll_folders_;
  std::map<std::string, const ShippedFile*> files_;  // by path; null for what is no binary
  std::deque<ShippedFile> others_;
  std::set<const ShippedFile*> loaded_;
};

}  // namespace cudaup
