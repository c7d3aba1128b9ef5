#pragma once

#include <functional>

#include "base/text.hpp"
#include "base/yaml.hpp"

namespace cudaup {

constexpr std::size_t most_matrix_rows = 10'000;

// One job: its columns in the file's order.
using MatrixRow = std::vector<Yaml::Member>;

// The value at a path of keys and list indices, such as "jobs.build.strategy.matrix" or "steps.0.matrix".
// With no path: the file itself, or the one matrix in a workflow or pipeline.
Yaml::Node matrix_at(const Yaml::Node& root, const std::string& path);

// The paths of lists of rows in which some row has a key that passes the test.
Strings places_of_rows(const Yaml::Node& root, const std::function<bool(const std::string&)>& is_telling);

// One row for each item of the list in that column or, with a member's name, in that member of its object.
std::vector<MatrixRow> rows_with_each(const MatrixRow& row, std::size_t column, const std::string& member,
                                      const std::vector<Yaml::Node>& items);
void check_row_count(std::size_t rows);

// Expands GitHub's axes, Buildkite's setup, or a list of rows. Failures are Fault::input.
std::vector<MatrixRow> expand_matrix(const Yaml& matrix);

}  // namespace cudaup
