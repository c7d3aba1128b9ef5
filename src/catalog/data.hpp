#pragma once

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

// Helpers for reading manifests/ and platforms/. Each file is parsed on first use, so a command pays only for its own.
namespace cudaup::data {

inline Json load(std::string_view name) {
  return Json::parse(embedded(name));
}

inline std::string text(const Json& row, std::string_view key) {
  const auto& value = member(row, key);
  return value.is_null() ? "" : value.get<std::string>();
}

inline Strings strings(const Json& row, std::string_view key) {
  const auto& value = member(row, key);
  return value.is_null() ? Strings{} : value.get<Strings>();
}

inline bool flag(const Json& row, std::string_view key) {
  return member(row, key) == true;
}

// An absent version is zero, and an absent range holds everything.
inline Version version(const Json& row, std::string_view key) {
  return row.contains(key) ? Version::parse(text(row, key)) : Version{};
}

inline VersionRange range(const Json& row, std::string_view key) {
  return row.contains(key) ? VersionRange::parse(text(row, key)) : VersionRange{};
}

// In a table sorted by `since`, the row in force at `version`. The last row also covers all that comes later.
template <class Row>
const Row& row_at(const std::vector<Row>& rows, const Version& version) {
  const auto after = std::upper_bound(rows.begin() + 1, rows.end(), version,
                                      [](const Version& wanted, const Row& row) { return wanted < row.since; });
  return *(after - 1);
}

}  // namespace cudaup::data
