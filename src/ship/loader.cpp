#include "ship/loader.hpp"

#include "binary/library_search.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

std::string as_the_loader_compares(const std::string& name) {
  const auto folded = lower(name);
  return folded.ends_with(".dll") ? folded : name;
}

}  // namespace

Loader::Loader(const Shipment& shipment, Surroundings surroundings)
    : shipment_(shipment), surroundings_(std::move(surroundings)) {
  for (const auto& file : shipment.files) {
    files_[as_the_loader_compares(file.path.generic_string())] = &file;
    // A plug-in finds the DLLs beside its program. Which folders Python code adds cannot be told, so all count.
    if (file.binary.is_windows && (shipment.is_wheel ? shipment.adds_dll_directory : file.binary.is_program)) {
      add_once(dll_folders_, file.path.parent_path());
    }
  }
}

std::vector<Lookup> Loader::load_all() {
  std::set<std::string> imported;
  for (const auto& file : shipment_.files) {
    for (const auto& import : file.binary.imports) {
      imported.insert(as_the_loader_compares(import.library));
    }
  }
  std::vector<Lookup> lookups;
  for (const bool even_if_imported : {false, true}) {
    for (const auto& file : shipment_.files) {
      const bool is_imported = imported.contains(as_the_loader_compares(file.path.filename().string())) ||
                               imported.contains(file.binary.soname);
      if (!loaded_.contains(&file) && (even_if_imported || !is_imported)) {
        load(file, lookups);
      }
    }
  }
  return lookups;
}

// Breadth first, and each name once: a library that is loaded already serves whoever needs it later.
void Loader::load(const ShippedFile& root, std::vector<Lookup>& lookups) {
  std::vector<std::pair<const ShippedFile*, std::vector<Path>>> order{{&root, {}}};  // each with the RPATH from above
  std::set<std::string> names;
  std::map<std::string, std::size_t> lookup_of;
  for (std::size_t next = 0; next < order.size(); ++next) {
    auto [file, inherited] = order[next];
    loaded_.insert(file);
    const auto folders = folders_for(*file, root, inherited);
    if (file->binary.passes_run_path_on) {
      const auto own = run_path_folders(file->binary, file->path.parent_path());
      inherited.insert(inherited.begin(), own.begin(), own.end());
    }
    for (const auto& import : file->binary.imports) {
      const auto name = as_the_loader_compares(import.library);
      if (!names.insert(name).second) {
        continue;
      }
      const auto library = LibraryName::read(import.library);
      const auto* found = find(import.library, folders, file->binary);
      if (library && library->is_cudas()) {
        lookup_of[name] = lookups.size();
        lookups.push_back({&root, file, {}, folders, found});
      }
      if (found != nullptr) {
        order.emplace_back(found, inherited);
      }
    }
  }
  const auto is_own = [&](const std::string& symbol) {
    return std::ranges::any_of(order, [&](const auto& one) { return one.first->binary.exports_symbol(symbol); });
  };
  for (const auto& [file, inherited] : order) {
    for (auto& import : cuda_imports_of(file->binary, file->shown, is_own)) {
      if (const auto found = lookup_of.find(as_the_loader_compares(import.file)); found != lookup_of.end()) {
        lookups[found->second].imports.push_back(std::move(import));
      }
    }
  }
}

std::vector<Path> Loader::folders_for(const ShippedFile& file, const ShippedFile& root,
                                      const std::vector<Path>& inherited) const {
  const auto own = run_path_folders(file.binary, file.path.parent_path());
  std::vector<Path> folders;
  if (file.binary.is_windows) {
    folders = {root.path.parent_path()};
    append(folders, root.binary.is_program ? std::vector<Path>{} : dll_folders_);
  } else if (file.binary.passes_run_path_on) {
    folders = own;
    append(folders, inherited);
  }
  append(folders, surroundings_.search_path);
  append(folders, file.binary.passes_run_path_on ? std::vector<Path>{} : own);
  return folders;
}

const ShippedFile* Loader::find(const std::string& name, const std::vector<Path>& folders, const Binary& importer) {
  for (const auto& folder : folders) {
    if (const auto* file = file_in(folder, name); file != nullptr && file->binary.platform() == importer.platform()) {
      return file;
    }
  }
  return nullptr;
}

const ShippedFile* Loader::file_in(const Path& folder, const std::string& name) {
  const auto key = as_the_loader_compares((folder / name).generic_string());
  if (const auto known = files_.find(key); known != files_.end()) {
    return known->second;
  }
  const auto path = surroundings_.has_folder(folder) ? library_in(folder, name) : std::nullopt;
  if (!path) {
    return files_[key] = nullptr;
  }
  // A link in a shipped folder leads to a file that has been read.
  if (const auto known = files_.find(as_the_loader_compares(fs::canonical(*path).generic_string()));
      known != files_.end()) {
    return files_[key] = known->second;
  }
  auto binary = in_context("cannot read " + os::display(*path), [&] { return Binary::read_file(*path); });
  if (binary) {
    others_.push_back({*path, printable(path->filename().string()), std::move(*binary), false});
  }
  return files_[key] = binary ? &others_.back() : nullptr;
}

}  // namespace cudaup
