#pragma once

#include "base/text.hpp"
#include "base/yaml.hpp"

namespace cudaup {

constexpr std::size_t most_matrix_rows = 10'000;

// One job: its columns in the file's order.
using MatrixRow = std::vector<Yaml::Member>;

// The value at a path of keys and list indices, such as "jobs.build.strategy.matrix" or "steps.0.matrix".
// With no path: the file itself, or the one matrix in a workflow or pipeline.
Yaml::Node matrix_at(const Yaml::Node& root, const std::string& path);

// Expands GitHub's axes, Buildkite's setup, or a list of rows. Failures are Fault::input.
std::vector<MatrixRow> expand_matrix(const Yaml& matrix);

}  // namespace cudaup
