#include "catalog/shipping.hpp"

#include "catalog/data.hpp"

namespace cudaup {

void from_json(const Json& json, ShippingFacts& facts) {
  data::Row(json)
      .required("driver_libraries", facts.driver_libraries)
      .required("driver_dlls", facts.driver_dlls)
      .required("symbol_prefixes", facts.symbol_prefixes)
      .required("usually_needs", facts.usually_needs)
      .required("stub_text", facts.stub_text)
      .required("build_folder_marks", facts.build_folder_marks)
      .required("build_folders", facts.build_folders)
      .required("system_folders", facts.system_folders)
      .required("loaded_by", facts.loaded_by)
      .finish();
}

const ShippingFacts& shipping_facts() {
  static const auto facts = data::load<ShippingFacts>("manifests/shipping.json");
  return facts;
}

}  // namespace cudaup
