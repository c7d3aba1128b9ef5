#pragma once

#include <set>

#include "base/json.hpp"
#include "catalog/frameworks.hpp"
#include "matrix/matrix.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {

// Where a value stands in a row: in a column, or in a member of the object there.
struct CellPlace {
  std::size_t column;
  std::string member;
};

struct RowReading {
  Words words;
  bool has_no_cuda = false;  // it says so, or runs where there is none
  bool has_version_column = false;
  std::string standards;  // all, min, max or minmax, which only a release can turn into numbers
  CellPlace standards_place{};
  std::vector<ReleaseClaim> claims;  // of the frameworks whose versions it names
};

// What a matrix's columns mean. Those that mean nothing to a request pass through.
class MatrixColumns {
 public:
  // Each mapping is "column=word".
  explicit MatrixColumns(const Strings& mappings);

  // A list under a word that takes one value makes one row for each.
  [[nodiscard]] std::vector<MatrixRow> with_lists_expanded(std::vector<MatrixRow> rows);
  // Refuses a value that cannot be read, and a column that is plainly about CUDA and would go unread.
  RowReading read(const MatrixRow& row);

  // Whether a column of this name would give a version, architectures or a compiler.
  [[nodiscard]] bool is_telling(const std::string& key);
  // Of the rows read so far: by column, the word that it was read as, which is empty for none.
  [[nodiscard]] const std::map<std::string, std::set<std::string>>& readings() const { return readings_; }
  // Refuses a mapping that none of those rows had a column for.
  void require_mappings_used() const;

 private:
  struct Meaning {
    std::vector<const Word*> words;  // the first that the value reads as counts
    bool is_certain = false;         // a value that does not is an error
    bool is_mapped = false;
    bool is_runner = false;
    std::string value_prefix;  // for a column such as `gcc` or `cudnn`, whose values are only versions
    const FrameworkFacts::Row* framework = nullptr;
  };
  struct Cell {
    std::string name;  // with its object's, as in "config.cuda"
    const Yaml::Member* member;
    CellPlace place;
  };
  class RowReader;

  const Meaning& meaning_of(const std::string& name);
  std::vector<Cell> cells_of(const MatrixRow& row);

  std::map<std::string, Meaning> mapped_;
  std::map<std::string, Meaning> known_;
  std::map<std::string, std::set<std::string>> readings_;
};

// Numbers and booleans keep their type only where that loses nothing: 12.10 and 13.0 stay text.
Json row_as_json(const MatrixRow& row);

}  // namespace cudaup
