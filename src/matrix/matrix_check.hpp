#pragma once
#include "choose/context.hpp"

namespace cudaup {

struct MatrixFile {
  Path path;
  std::string at;    // where in it the matrix is; empty where that is plain
  Strings mappings;  // each is "column=word"
};

struct MatrixJob {
  Json columns;         // with `release`, which is empty for a row without CUDA
  std::string request;  // as arguments

  std::optional<Error> problem;
};

// Expands the matrix in the file and resolves each row. `common` are the words for rows that lack them.
// A row that cannot be met has a problem; one that cannot be understood is an error.
std::vector<MatrixJob> check_matrix(const MatrixFile& matrix, const Words& common, Context& context);

// {"include": [...]}, of the rows without a problem.
Json include_json(const std::vector<MatrixJob>& jobs);
// Throws where any row has a problem. With `prune` it names those rows instead, and throws only where none is left.
void require_rows(const std::vector<MatrixJob>& jobs, bool prune, Reporter& reporter);

}  // namespace cudaup
