#include "catalog/installers.hpp"

#include "catalog/components.hpp"
#include "catalog/data.hpp"

namespace cudaup {

const InstallerFacts& installer_facts() {
  static const InstallerFacts facts = [] {
    const Json json = data::load("manifests/installers.json");
    InstallerFacts result{json.at("approximate_size").get<std::uint64_t>(),
                          data::strings(json, "components"),
                          data::strings(json, "kept_only_on_request"),
                          json.at("folders"),
                          {}};
    for (const auto& row : json.at("installers")) {
      const auto release = data::version(row, "release");
      const auto& platform = platform_named(data::text(row, "platform"));
      const Archive archive{fmt::format("cuda/{}/local_installers/{}", release.text(), data::text(row, "file")),
                            Sha256::parse(data::text(row, "sha256"))};
      for (const auto& name : result.components) {
        const auto* info = component_facts().component(name);
        if (info->cuda.holds(release) && info->platforms.allows(platform)) {
          auto& entry = result.manifests[release.text()].components[name];
          entry.title = name;
          entry.version = release.text();
          entry.license = "CUDA Toolkit";
          entry.archives[platform.name][""] = archive;
        }
      }
    }
    return result;
  }();
  return facts;
}

bool comes_as_installer(const Version& release) {
  static const Version first_with_archives = Version::parse("11.4.2");
  return release < first_with_archives;
}

}  // namespace cudaup
