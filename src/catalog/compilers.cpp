#include "catalog/compilers.hpp"

#include "catalog/data.hpp"

namespace cudaup {
static void from_json(const Json& json, CompilerFacts::Hosts& row) {
  data::Row(json)
      .required("since", row.since)
      .optional("gcc", row.supported["gcc"])
      .optional("clang", row.supported["clang"])
      .optional("msvc", row.supported["msvc"])
      .required("std", row.newest_standard)
      .optional("unconfirmed", row.unconfirmed)
      .finish();
}

static void from_json(const Json& json, CompilerFacts::Standard& row) {
  data::Row(json)
      .required("std", row.year)
      .optional("gcc", row.oldest["gcc"])
      .optional("clang", row.oldest["clang"])
      .optional("msvc", row.oldest["msvc"])
      .optional("unconfirmed", row.unconfirmed)
      .finish();
}

static void from_json(const Json& json, CompilerFacts::BadPair& row) {
  data::Row(json)
      .required("cuda", row.cuda)
      .optional("compiler", row.family)
      .optional("versions", row.versions)
      .optional("glibc", row.glibc)
      .optional("processor", row.processor)
      .required("symptom", row.symptom)
      .optional("unconfirmed", row.unconfirmed)
      .optional("only_some_code", row.only_some_code)
      .finish();
}

static void from_json(const Json& json, CompilerFacts::HeaderRepair& row) {
  data::Row(json).required("cuda", row.cuda).required("glibc", row.glibc).required("functions", row.functions).finish();
}

static void from_json(const Json& json, CompilerFacts::VisualStudio& row) {
  data::Row(json)
      .required("year", row.year)
      .required("product", row.product)
      .required("toolset", row.toolset)
      .required("first", row.first)
      .required("last", row.last)
      .finish();
}

static void from_json(const Json& json, CompilerFacts::ClangForCuda& row) {
  data::Row(json).required("since", row.since).required("oldest", row.oldest).finish();
}

void from_json(const Json& json, CompilerFacts& facts) {
  data::Row(json)
      .required("families", facts.families)
      .required("programs", facts.programs)
      .required("hosts", facts.hosts)
      .required("standards", facts.standards)
      .required("bad_pairs", facts.bad_pairs)
      .required("visual_studio", facts.visual_studio)
      .required("header_repairs", facts.header_repairs)
      .required("clang_for_cuda", facts.clang_for_cuda)
      .finish();
}

const CompilerFacts::Hosts& CompilerFacts::hosts_at(const Version& release) const {
  return data::row_at(hosts, release);
}

const CompilerFacts::Standard* CompilerFacts::standard(int year) const {
  return find_first(standards, [&](const Standard& row) { return row.year == year; });
}

std::string CompilerFacts::objection_to_clang(const Version& clang, const Version& release) const {
  const auto& oldest = data::row_at(clang_for_cuda, release).oldest;
  if (clang.newest() >= oldest) {
    return "";
  }
  return "clang " + clang.text() + " cannot be the CUDA compiler for CUDA " + release.series() +
         ", whose headers need clang " + oldest.text() + " or later";
}

const CompilerFacts& compiler_facts() {
  static const auto facts = data::load<CompilerFacts>("manifests/compilers.json");
  return facts;
}

}  // namespace cudaup
