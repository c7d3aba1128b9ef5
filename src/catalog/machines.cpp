#include "catalog/machines.hpp"

#include "catalog/data.hpp"

namespace cudaup {

void from_json(const Json& json, MachineFacts& facts) {
  data::Row(json)
      .required("systems", facts.systems)
      .required("processors", facts.processors)
      .required("without_cuda", facts.without_cuda)
      .required("fillers", facts.fillers)
      .finish();
}

const MachineFacts& machine_facts() {
  static const auto facts = data::load<MachineFacts>("manifests/machines.json");
  return facts;
}

}  // namespace cudaup
