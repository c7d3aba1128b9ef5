#include "catalog/releases.hpp"

#include "catalog/data.hpp"

namespace cudaup {

const ReleaseFacts::Release& ReleaseFacts::at(const Version& release) const {
  return data::row_at(releases, release);
}

const ReleaseFacts& release_facts() {
  static const ReleaseFacts facts = [] {
    const Json json = data::load("manifests/releases.json");
    ReleaseFacts result;
    for (const auto& row : json.at("releases")) {
      result.releases.push_back({data::version(row, "release"),
                                 {data::version(row, "linux_driver"), data::version(row, "windows_driver")},
                                 data::flag(row, "unconfirmed")});
    }
    for (const auto& row : json.at("glibc")) {
      result.glibc.push_back({data::range(row, "cuda"), data::version(row, "minimum"), data::flag(row, "unconfirmed")});
    }
    result.compiler_glibc = data::version(json, "compiler_glibc");
    for (const auto& [name, range] : json.at("features").items()) {
      result.features[name] = VersionRange::parse(range.get<std::string>());
    }
    return result;
  }();
  return facts;
}

const DriverFacts& driver_facts() {
  static const DriverFacts facts = [] {
    const Json json = data::load("manifests/drivers.json");
    DriverFacts result;
    for (const auto& row : json.at("minor_version_floors")) {
      result.minor_version_floors.push_back(
          {data::range(row, "cuda"), {data::version(row, "linux"), data::version(row, "windows")}});
    }
    for (const auto& row : json.at("forward")) {
      result.forward.push_back({data::range(row, "cuda"), row.at("branches").get<std::vector<std::uint32_t>>(),
                                data::flag(row, "unconfirmed")});
    }
    result.gpus_without_forward = data::strings(json, "gpus_without_forward");
    return result;
  }();
  return facts;
}

}  // namespace cudaup
