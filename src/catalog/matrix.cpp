#include "catalog/matrix.hpp"

#include "catalog/data.hpp"

namespace cudaup {

void from_json(const Json& json, MatrixFacts& facts) {
  data::Row(json)
      .required("columns", facts.columns)
      .required("maybe", facts.maybe)
      .required("runners", facts.runners)
      .required("no_cuda", facts.no_cuda)
      .required("any_cuda", facts.any_cuda)
      .required("cuda_in_name", facts.cuda_in_name)
      .finish();
}

const MatrixFacts& matrix_facts() {
  static const auto facts = data::load<MatrixFacts>("manifests/matrix.json");
  return facts;
}

}  // namespace cudaup
