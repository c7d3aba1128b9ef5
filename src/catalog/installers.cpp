#include "catalog/installers.hpp"

#include "catalog/components.hpp"
#include "catalog/data.hpp"
#include "catalog/releases.hpp"

namespace cudaup {
namespace {

struct InstallerRow {
  Version release;
  std::string platform;
  std::string file;
  std::string sha256;
};

void from_json(const Json& json, InstallerRow& row) {
  data::Row(json)
      .required("release", row.release)
      .required("platform", row.platform)
      .required("file", row.file)
      .required("sha256", row.sha256)
      .finish();
}

void add_to_manifest(const InstallerRow& installer, InstallerFacts& facts) {
  const auto& release = installer.release;
  const auto& platform = platform_named(installer.platform);
  const auto archive = Archive::at(fmt::format("cuda/{}/local_installers/{}", release.text(), installer.file),
                                   Sha256::parse(installer.sha256), 0);
  for (const auto& name : facts.components) {
    const auto* info = component_facts().component(name);
    if (info->cuda.holds(release) && info->platforms.allows(platform)) {
      auto& entry = facts.manifests[release.text()].components[name];
      entry.title = name;
      entry.version = release.text();
      entry.license = "CUDA Toolkit";
      entry.archives[platform.name][""] = archive;
    }
  }
}

}  // namespace

void from_json(const Json& json, InstallerFacts& facts) {
  std::vector<InstallerRow> installers;
  data::Row(json)
      .required("approximate_size", facts.approximate_size)
      .required("components", facts.components)
      .required("kept_only_on_request", facts.kept_only_on_request)
      .required("licence", facts.licence)
      .required("folders", facts.folders)
      .required("flat_folders", facts.flat_folders)
      .required("installers", installers)
      .finish();
  for (const auto& installer : installers) {
    add_to_manifest(installer, facts);
  }
}

const InstallerFacts& installer_facts() {
  static const auto facts = data::load<InstallerFacts>("manifests/installers.json");
  return facts;
}

bool comes_as_installer(const Version& release) {
  return !release_facts().features.redist_archives.holds(release);
}

}  // namespace cudaup
