#include "app/sbom.hpp"

#include <fmt/format.h>

#include "fetch/servers.hpp"

namespace cudaup {
namespace {

Json describe(const Component& component) {
  const auto& carrier = component.carrier();
  const Json hashes = Json::array({{{"alg", "SHA-256"}, {"content", carrier.sha256.hex()}}});
  const auto url = carrier.is_wheel() ? WheelIndex{Origin::parse(wheel_facts().index)}.usual_address(carrier)
                                      : Origin::parse(Mirrors::nvidia).locate(carrier.path);
  const auto purl = fmt::format("pkg:generic/nvidia/{}@{}?arch={}&checksum=sha256:{}", component.name,
                                replace_all(component.version, "+", "%2B"), component.platform, carrier.sha256.hex());
  Json json{{"type", "library"},
            {"bom-ref", purl},
            {"purl", purl},
            {"name", component.name},
            {"version", component.version},
            {"description", component.title},
            {"supplier", {{"name", "NVIDIA"}}},
            {"hashes", hashes},
            {"externalReferences", Json::array({{{"type", "distribution"}, {"url", url}, {"hashes", hashes}}})}};
  if (component.is_from_environment()) {  // No file that NVIDIA publishes was seen.
    json.erase("hashes");
    json.erase("externalReferences");
    json["purl"] = json["bom-ref"] =
        fmt::format("pkg:generic/nvidia/{}@{}?arch={}", component.name, component.version, component.platform);
  }
  if (component.filter != Filter::none) {
    json["properties"] = Json::array({{{"name", "cudaup:filter"}, {"value", filter_name(component.filter)}}});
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
