#include "catalog/jimver.hpp"

#include "catalog/data.hpp"

namespace cudaup {

void from_json(const Json& json, JimverFacts& facts) {
  data::Row(json)
      .required("left_out", facts.left_out)
      .required("only_on_windows", facts.only_on_windows)
      .required("renamed", facts.renamed)
      .finish();
}

const JimverFacts& jimver_facts() {
  static const auto facts = data::load<JimverFacts>("manifests/jimver.json");
  return facts;
}

}  // namespace cudaup
