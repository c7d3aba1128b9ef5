#include "catalog/names.hpp"

#include "catalog/data.hpp"

namespace cudaup {

static void from_json(const Json& json, NameFacts::NotOffered& row) {
  data::Row(json).required("names", row.names).required("what", row.what).required("advice", row.advice).finish();
}

void from_json(const Json& json, NameFacts& facts) {
  data::Row(json)
      .required("version_words", facts.version_words)
      .required("nvcc_numbers", facts.nvcc_numbers)
      .required("vendor_words", facts.vendor_words)
      .required("role_words", facts.role_words)
      .required("shared_sonames", facts.shared_sonames)
      .required("machine_endings", facts.machine_endings)
      .required("packages", facts.packages)
      .required("parts", facts.parts)
      .required("not_offered", facts.not_offered)
      .finish();
}

const NameFacts& name_facts() {
  static const auto facts = data::load<NameFacts>("manifests/names.json");
  return facts;
}

}  // namespace cudaup
