#include "catalog/conda.hpp"

#include "catalog/data.hpp"

namespace cudaup {

static void from_json(const Json& json, CondaFacts::GccForClang& row) {
  data::Row(json).required("since", row.since).required("gcc", row.gcc).finish();
}

static void from_json(const Json& json, CondaFacts::CxxLibrary& row) {
  data::Row(json).required("since", row.since).required("number", row.number).finish();
}

static void from_json(const Json& json, CondaFacts::Download& row) {
  data::Row(json)
      .required("processor", row.processor)
      .required("url", row.url)
      .required("sha256", row.sha256)
      .required("size", row.size)
      .finish();
}

void from_json(const Json& json, CondaFacts& facts) {
  data::Row(json)
      .required("channel", facts.channel)
      .required("subdirs", facts.subdirs)
      .required("packages", facts.packages)
      .required("gcc_for_clang", facts.gcc_for_clang)
      .required("cxx_libraries", facts.cxx_libraries)
      .required("runtime_libraries", facts.runtime_libraries)
      .required("micromamba", facts.micromamba)
      .finish();
}

const std::string& CondaFacts::gcc_for(const Version& clang) const {
  return data::row_at(gcc_for_clang, clang).gcc;
}

int CondaFacts::cxx_library_of(const Version& gcc) const {
  return data::row_at(cxx_libraries, gcc).number;
}

const CondaFacts& conda_facts() {
  static const auto facts = data::load<CondaFacts>("manifests/conda.json");
  return facts;
}

}  // namespace cudaup
