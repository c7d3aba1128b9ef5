#include "catalog/architectures.hpp"

#include "catalog/data.hpp"

namespace cudaup {

const Architecture* ArchitectureFacts::find(int number, char suffix) const {
  return find_first(targets, [&](const Architecture& t) { return t.number == number && t.suffix == suffix; });
}

static void from_json(const Json& json, Architecture& row) {
  data::Row(json)
      .required("sm", row.name)
      .required("cuda", row.cuda)
      .required("generation", row.generation)
      .optional("tegra", row.tegra)
      .optional("twin", row.twin)
      .optional("last_driver", row.last_driver)
      .optional("family", row.family)
      .finish();
  row.number = std::stoi(row.name);
  row.suffix = row.name.back() > '9' ? row.name.back() : '\0';
}

void from_json(const Json& json, ArchitectureFacts& facts) {
  data::Row(json)
      .required("targets", facts.targets)

      .required("generations", facts.generations)
      .required("unknown_to_pytorch", facts.unknown_to_pytorch)
      .finish();
}

const ArchitectureFacts& architecture_facts() {
  static const auto facts = data::load<ArchitectureFacts>("manifests/architectures.json");
  return facts;
}

}  // namespace cudaup
