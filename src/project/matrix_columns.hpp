#pragma once

#include "base/json.hpp"
#include "project/matrix.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {

// What a matrix's columns mean. Those that mean nothing to a request pass through.
class MatrixColumns {
 public:
  // Each mapping is "column=word".
  explicit MatrixColumns(const Strings& mappings);

  [[nodiscard]] Words words_of(const MatrixRow& row) const;

 private:
  std::map<std::string, const Word*> meanings_;
  Strings mapped_;
};

// Numbers and booleans keep their type only where that loses nothing: 12.10 and 13.0 stay text.
Json row_as_json(const MatrixRow& row);

}  // namespace cudaup
