#include "catalog/architectures.hpp"

#include "catalog/data.hpp"

namespace cudaup {

const Architecture* ArchitectureFacts::find(int number, char suffix) const {
  return find_first(targets, [&](const Architecture& t) { return t.number == number && t.suffix == suffix; });
}

const ArchitectureFacts& architecture_facts() {
  static const ArchitectureFacts facts = [] {
    const Json json = data::load("manifests/architectures.json");
    ArchitectureFacts result;
    for (const auto& row : json.at("targets")) {
      const auto name = data::text(row, "sm");
      result.targets.push_back({name, std::stoi(name), name.back() > '9' ? name.back() : '\0', data::range(row, "cuda"),
                                data::text(row, "generation"), data::flag(row, "tegra"), row.value("twin", 0),
                                row.value("last_driver", 0U), row.value("family", std::vector<int>{})});
    }
    for (const auto& row : json.at("gpus")) {
      result.gpus.push_back({row.at("sm").get<int>(), data::strings(row, "names"), data::flag(row, "unconfirmed")});
    }
    json.at("ambiguous_gpus").get_to(result.ambiguous_gpus);
    json.at("generations").get_to(result.generations);
    json.at("unknown_to_pytorch").get_to(result.unknown_to_pytorch);
    return result;
  }();
  return facts;
}

}  // namespace cudaup
