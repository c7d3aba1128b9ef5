#include "catalog/gpus.hpp"

#include "catalog/data.hpp"

namespace cudaup {

static void from_json(const Json& json, GpuFacts::Row& row) {
  data::Row(json)
      .required("sm", row.number)
      .required("names", row.names)
      .optional("geforce", row.is_geforce)
      .optional("unconfirmed", row.unconfirmed)
      .finish();
}

void from_json(const Json& json, GpuFacts& facts) {
  data::Row(json)
      .required("brands", facts.brands)
      .required("trims", facts.trims)
      .required("gpus", facts.gpus)
      .required("ambiguous", facts.ambiguous)
      .finish();
}

const GpuFacts& gpu_facts() {
  static const auto facts = data::load<GpuFacts>("manifests/gpus.json");
  return facts;
}

}  // namespace cudaup
