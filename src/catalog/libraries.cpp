#include "catalog/libraries.hpp"

#include <climits>

#include "catalog/data.hpp"

namespace cudaup {
namespace {

Library::Doubt read_doubt(const Json& row) {
  return {data::range(row, "sm"), data::range(row, "cuda"), data::range(row, "linux_driver"), data::text(row, "why")};
}

Library::Support read_support(const Json& row) {
  return {data::version(row, "since"),
          data::range(row, "cuda"),
          data::flag(row, "unconfirmed"),
          row.value("sm_min", 0),
          row.value("sm_max", INT_MAX),
          data::version(row, "glibc"),
          map_to(data::strings(row, "needs"), Dependency::parse),
          map_to(member(row, "doubts"), read_doubt)};
}

Library read_library(const Json& row) {
  return {data::text(row, "product"),
          data::text(row, "title"),
          data::strings(row, "components"),
          data::flag(row, "together"),
          data::strings(row, "exclusive"),
          data::strings(row, "aliases"),
          data::strings(row, "aliases_without_libraries"),
          data::flag(row, "only_when_pinned"),
          {data::text(row, "system"), data::text(row, "processor")},
          data::strings(row, "needs"),
          data::strings(row, "variables"),
          data::text(row, "digest_note"),
          map_to(data::strings(row, "labels"), Version::parse),
          map_to(row.at("versions"), read_support)};
}

}  // namespace

const Library::Support& Library::support_at(const Version& label) const {
  return data::row_at(versions, label);
}

const std::vector<Library>& libraries() {
  static const auto all = map_to(data::load("manifests/libraries.json").at("libraries"), read_library);
  return all;
}

const Library* library_named(std::string_view product) {
  return find_first(libraries(), [&](const Library& library) { return library.product == product; });
}

}  // namespace cudaup
