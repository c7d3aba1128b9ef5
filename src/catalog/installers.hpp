#pragma once

#include <nlohmann/json_fwd.hpp>

#include "catalog/manifest.hpp"

namespace cudaup {

// The oldest releases have no redist archives, and their components come out of NVIDIA's installers.
struct InstallerFacts {
  std::uint64_t approximate_size = 0;
  Strings components;
  Strings kept_only_on_request;
  std::string licence;                              // the one file that covers every component
  std::map<std::string, std::string> folders;       // those that are not named as their component is
  std::map<std::string, std::string> flat_folders;  // those that hold a component's files with no sub-packages
  std::map<std::string, Manifest> manifests;        // by release, as if NVIDIA had written them
};

void from_json(const nlohmann::json& json, InstallerFacts& facts);
const InstallerFacts& installer_facts();
bool comes_as_installer(const Version& release);

}  // namespace cudaup
