#pragma once

#include "catalog/manifest.hpp"

namespace cudaup {

// Before 11.4.2 there are no redist archives, and components come out of NVIDIA's installers.
struct InstallerFacts {
  std::uint64_t approximate_size;
  Strings components;
  Strings kept_only_on_request;
  std::map<std::string, std::string> folders;  // those that are not named as their component is
  std::map<std::string, Manifest> manifests;   // by release, as if NVIDIA had written them
};

const InstallerFacts& installer_facts();
bool comes_as_installer(const Version& release);

}  // namespace cudaup
