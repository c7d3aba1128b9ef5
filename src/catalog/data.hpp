#pragma once

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

inline void from_json(const Json& json, Version& version) {
  version = Version::parse(json.get_ref<const std::string&>());
}

inline void from_json(const Json& json, VersionRange& range) {
  range = VersionRange::parse(json.get_ref<const std::string&>());
}

// Helpers for reading manifests/ and platforms/. Each file is parsed on first use, so a command pays only for its own.
namespace data {

// Reads one object's keys into fields, and refuses any key that no field took, so that a misspelt one cannot pass.
class Row {
 public:
  explicit Row(const Json& json) : json_(json) {}

  template <class Value>
  Row& required(std::string_view key, Value& field) {
    json_.at(key).get_to(field);
    ++keys_read_;
    return *this;
  }

  // An absent key leaves the field as it is: a version is then zero, and a range holds everything.
  template <class Value>
  Row& optional(std::string_view key, Value& field) {
    return json_.contains(key) ? required(key, field) : *this;
  }

  void finish() const {
    if (keys_read_ != json_.size()) {
      throw Error(Fault::other, "the built-in data has an unknown key in " + quote(compact(json_)));
    }
  }

 private:
  const Json& json_;
  std::size_t keys_read_ = 0;
};

template <class Table>
Table load(std::string_view file) {
  return Json::parse(embedded(file)).get<Table>();
}

// In a table sorted by `since`, the row in force at `version`. The last row also covers all that comes later.
template <class Entry>
const Entry& row_at(const std::vector<Entry>& rows, const Version& version) {
  return *(std::ranges::upper_bound(rows.begin() + 1, rows.end(), version, {}, &Entry::since) - 1);
}

}  // namespace data
}  // namespace cudaup
