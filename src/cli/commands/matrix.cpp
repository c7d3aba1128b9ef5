#include <fmt/format.h>

#include "cli/asked.hpp"
#include "cli/matrix_check.hpp"

namespace cudaup {
namespace {

std::string cell_text(const Json& value) {
  if (value.is_structured()) {
    return join(map_to(value, cell_text), value.is_array() ? "," : " ");
  }
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

std::string as_table(const std::vector<MatrixJob>& jobs, bool prune) {
  Strings keys{"release"};
  for (const auto& job : jobs) {
    for (const auto& column : job.columns.items()) {
      add_once(keys, column.key());
    }
  }
  std::vector<Strings> rows{keys};
  for (const auto& job : jobs) {
    if (!job.problem || !prune) {
      rows.push_back(map_to(keys, [&](const std::string& key) { return cell_text(member(job.columns, key)); }));
      rows.back().front() = job.problem ? "none" : rows.back().front();
    }
  }
  return table(rows);
}

int run_matrix(Session& session) {
  auto& arguments = session.arguments;
  const auto file = user_path(std::exchange(arguments.operands, {}).front());
  const bool prune = arguments.flag("prune");
  const auto jobs = check_matrix(session, file, arguments.value("at").value_or(""), arguments.values("map"),
                                 words_from_flags(arguments));
  if (!session.wants_json()) {
    session.console.print(as_table(jobs, prune));
  }
  require_rows(jobs, prune, session.console);
  if (session.wants_json()) {
    session.console.print(compact(include_json(jobs)) + "\n");  // One line, as GITHUB_OUTPUT takes it.
  }
  return 0;
}

}  // namespace

Command matrix_command() {
  return {"matrix",
          "expand a CI matrix and resolve every row",
          {"FILE", "YAML or JSON: GitHub's axes, Buildkite's setup, or a list of rows", 1, 1},
          request_options({{"at", "KEY.PATH", "where the matrix is in the file, such as steps.0.matrix"},
                           {"map", "COLUMN=WORD", "read a column as a word of the request", 0, true},
                           {"prune", "", "drop the rows that cannot be built, instead of failing"}},
                          {"platforms", "no-static", "runtime-only", "library-path", "compat"}),
          run_matrix,
          "ci.yml --at jobs.build.strategy.matrix"};
}

}  // namespace cudaup
