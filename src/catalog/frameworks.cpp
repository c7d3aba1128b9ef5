#include "catalog/frameworks.hpp"

#include "catalog/data.hpp"

namespace cudaup {

static void from_json(const Json& json, FrameworkFacts::Row& row) {
  data::Row(json)
      .required("title", row.title)
      .required("distributions", row.distributions)
      .optional("file", row.file)
      .optional("key", row.key)
      .optional("pins_its_wheels", row.pins_its_wheels)
      .optional("cuda_headers", row.cuda_headers)
      .optional("needs", row.needs)
      .optional("may_need", row.may_need)
      .finish();
}

void from_json(const Json& json, FrameworkFacts& facts) {
  data::Row(json)
      .required("frameworks", facts.frameworks)
      .required("runtime_wheel", facts.runtime_wheel)
      .required("toolkit_wheel", facts.toolkit_wheel)
      .required("conda_package", facts.conda_package)
      .finish();
}

const FrameworkFacts& framework_facts() {
  static const auto facts = data::load<FrameworkFacts>("manifests/frameworks.json");
  return facts;
}

}  // namespace cudaup
