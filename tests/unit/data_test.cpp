#include "catalog/data.hpp"

#include "catalog/architectures.hpp"
#include "catalog/compilers.hpp"
#include "catalog/conda.hpp"
#include "catalog/frameworks.hpp"
#include "catalog/gpus.hpp"
#include "catalog/installers.hpp"
#include "catalog/jimver.hpp"
#include "catalog/layout.hpp"
#include "catalog/libraries.hpp"
#include "catalog/machines.hpp"
#include "catalog/matrix.hpp"
#include "catalog/names.hpp"
#include "catalog/nvidia_servers.hpp"
#include "catalog/releases.hpp"
#include "catalog/shipping.hpp"
#include "catalog/system.hpp"
#include "catalog/usage.hpp"
#include "catalog/wheels.hpp"
#include "unit/support.hpp"

namespace cudaup::test {
namespace {

template <class Table>
void read_as(const Json& json) {
  (void)json.get<Table>();
}

// Each file, with its reader and the keys whose own keys are data and not names of fields.
const std::map<std::string, std::pair<void (*)(const Json&), Strings>> tables{
    {"manifests/architectures.json", {read_as<ArchitectureFacts>, {"ambiguous_gpus", "generations"}}},
    {"manifests/compilers.json", {read_as<CompilerFacts>, {"families", "programs"}}},
    {"manifests/components.json", {read_as<ComponentFacts>, {"absent"}}},
    {"manifests/drivers.json", {read_as<DriverFacts>, {}}},
    {"manifests/installers.json", {read_as<InstallerFacts>, {"folders", "flat_folders"}}},
    {"manifests/jimver.json", {read_as<JimverFacts>, {"renamed"}}},
    {"manifests/libraries.json", {read_as<LibraryFacts>, {}}},
    {"manifests/releases.json", {read_as<ReleaseFacts>, {}}},
    {"manifests/system.json",
     {read_as<SystemFacts>, {"misspelt_link_flags", "runtime_errors", "gcc_install_commands"}}},
    {"manifests/names.json", {read_as<NameFacts>, {"nvcc_numbers", "packages", "parts"}}},
    {"manifests/machines.json", {read_as<MachineFacts>, {"systems", "processors"}}},
    {"manifests/gpus.json", {read_as<GpuFacts>, {"ambiguous"}}},
    {"manifests/matrix.json", {read_as<MatrixFacts>, {"columns", "maybe"}}},
    {"manifests/wheels.json", {read_as<WheelFacts>, {"platforms"}}},
    {"manifests/usage.json",
     {read_as<UsageFacts>,
      {"opens", "cuda_by_cudarc", "cuda_by_soname", "cuda_by_architecture_helper", "cuda_by_standard_of_cccl"}}},
    {"manifests/frameworks.json", {read_as<FrameworkFacts>, {"flags", "conda_names"}}},
    {"manifests/shipping.json", {read_as<ShippingFacts>, {"symbol_prefixes", "usually_needs", "loaded_by"}}},
    {"manifests/servers.json", {read_as<ServerFacts>, {"apt_platforms"}}},
    {"manifests/conda.json", {read_as<CondaFacts>, {"subdirs", "packages"}}},
    {"platforms/linux.json", {read_as<Layout>, {}}},
    {"platforms/platforms.json", {read_as<PlatformFacts>, {"takes"}}},
    {"platforms/windows.json", {read_as<Layout>, {}}},
};

// One place for each field, by its path without the indices.
void find_fields(const Json& json, const Json::json_pointer& place, const std::string& path, const Strings& maps,
                 std::map<std::string, Json::json_pointer>& fields) {
  for (const auto& [key, value] : json.items()) {
    const auto inner = json.is_object() ? path + "/" + key : path;
    if (json.is_object()) {
      fields.emplace(inner, place / key);
    }
    if (value.is_structured() && !contains(maps, key)) {
      find_fields(value, place / key, inner, maps, fields);
    }
  }
}

}  // namespace

TEST_CASE("every built-in table is read, and refused with any key misspelt") {
  for (const auto& [name, text] : embedded_files()) {
    if (!name.starts_with("manifests/") && !name.starts_with("platforms/")) {
      continue;
    }
    const auto& table = tables.at(std::string(name));
    const Json json = Json::parse(text);
    table.first(json);
    std::map<std::string, Json::json_pointer> fields;
    find_fields(json, Json::json_pointer(), std::string(name), table.second, fields);
    for (const auto& field : fields) {
      Json misspelt = json;
      auto& row = misspelt.at(field.second.parent_pointer());
      row[field.second.back() + "x"] = row.at(field.second.back());
      row.erase(field.second.back());
      CAPTURE(field.first);
      CHECK_THROWS(table.first(misspelt));
    }
  }
}

}  // namespace cudaup::test
