#include "jobs/sbom.hpp"

#include <fmt/format.h>

#include "catalog/wheels.hpp"
#include "fetch/servers.hpp"

namespace cudaup {
namespace {

Json describe(const Component& component) {
  auto purl = fmt::format("pkg:generic/nvidia/{}@{}?arch={}", component.name,
                          replace_all(component.version, "+", "%2B"), component.platform);
  Json json{{"type", "library"},
            {"name", component.name},
            {"version", component.version},
            {"description", component.title},
            {"supplier", {{"name", "NVIDIA"}}}};
  for (const auto& part : component.parts) {
    if (std::holds_alternative<Environment>(part.source)) {
      continue;  // No file that NVIDIA publishes was seen.
    }
    const auto& file = file_of(part.source);
    const Json hashes = Json::array({{{"alg", "SHA-256"}, {"content", file.sha256.hex()}}});
    const auto url = file.is_wheel() ? WheelIndex{Origin::parse(wheel_facts().index)}.usual_address(file)
                                     : Origin::parse(Mirrors::nvidia).locate(file.path);
    if (const Json reference{{"type", "distribution"}, {"url", url}, {"hashes", hashes}};
        !contains(json["externalReferences"], reference)) {
      json["externalReferences"].push_back(reference);
    }
    if (json.emplace("hashes", hashes).second) {
      purl += "&checksum=sha256:" + file.sha256.hex();
    }
  }
  json["purl"] = json["bom-ref"] = purl;
  if (const auto filter = component.contents.filter_name(); !filter.empty()) {
    json["properties"] = Json::array({{{"name", "cudaup:filter"}, {"value", filter}}});
  }
  if (!component.license.empty()) {
    json["licenses"] = Json::array({{{"license", {{"name", component.license}}}}});
  }
  return json;
}

}  // namespace

Json cyclonedx(const Toolkit& toolkit) {
  if (toolkit.is_adopted) {
    throw Error(Fault::input, "cudaup does not know which archives an adopted toolkit came from",
                "name one that it installed");
  }
  const auto components = map_to(toolkit.selection.components, describe);
  const Json tool{{"type", "application"}, {"name", "cudaup"}, {"version", CUDAUP_VERSION}};
  const Json whole{{"type", "framework"},
                   {"bom-ref", "cuda-toolkit"},
                   {"name", "cuda-toolkit"},
                   {"version", toolkit.selection.release.text()}};
  const auto references = map_to(components, [](const Json& component) { return component.at("bom-ref"); });
  return {{"bomFormat", "CycloneDX"},
          {"specVersion", "1.5"},
          {"version", 1},
          {"metadata", {{"tools", {{"components", Json::array({tool})}}}, {"component", whole}}},
          {"components", components},
          {"dependencies", Json::array({{{"ref", "cuda-toolkit"}, {"dependsOn", references}}})}};
}

}  // namespace cudaup
