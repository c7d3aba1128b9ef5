#include "catalog/compilers.hpp"

#include "catalog/data.hpp"

namespace cudaup {
namespace {

template <class Value>
std::map<std::string, Value> by_family(const Json& row, Value (*read)(const Json&, std::string_view)) {
  return {{"gcc", read(row, "gcc")}, {"clang", read(row, "clang")}, {"msvc", read(row, "msvc")}};
}

}  // namespace

const CompilerFacts::Hosts& CompilerFacts::hosts_at(const Version& release) const {
  return data::row_at(hosts, release);
}

const CompilerFacts::Standard* CompilerFacts::standard(int year) const {
  return find_first(standards, [&](const Standard& row) { return row.year == year; });
}

const CompilerFacts& compiler_facts() {
  static const CompilerFacts facts = [] {
    const Json json = data::load("manifests/compilers.json");
    CompilerFacts result;
    for (const auto& row : json.at("hosts")) {
      result.hosts.push_back({data::version(row, "since"), by_family(row, data::range), row.at("std").get<int>(),
                              data::strings(row, "unconfirmed")});
    }
    for (const auto& row : json.at("standards")) {
      result.standards.push_back(
          {row.at("std").get<int>(), by_family(row, data::version), data::strings(row, "unconfirmed")});
    }
    for (const auto& row : json.at("bad_pairs")) {
      result.bad_pairs.push_back({data::range(row, "cuda"), data::text(row, "compiler"), data::range(row, "versions"),
                                  data::range(row, "glibc"), data::text(row, "processor"), data::text(row, "symptom"),
                                  data::flag(row, "unconfirmed"), data::flag(row, "only_some_code")});
    }
    json.at("visual_studio").get_to(result.visual_studio);
    for (const auto& row : json.at("header_repairs")) {
      result.header_repairs.push_back(
          {data::range(row, "cuda"), data::version(row, "glibc"), data::strings(row, "functions")});
    }
    return result;
  }();
  return facts;
}

}  // namespace cudaup
