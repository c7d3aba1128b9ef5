#include "cli/command.hpp"
#include "matrix/matrix_check.hpp"
#include "os/files.hpp"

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
      auto& release = rows.back().front();
      if (release.empty()) {
        release = job.problem ? "impossible" : "-";
      }
    }
  }
  return table(rows);
}

class MatrixCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("FILE", "YAML or JSON: GitHub's axes, Buildkite's setup, or a list of rows", file_)
        .words(words_,
               {"platforms", "static", "no-static", "runtime-only", "link-only", "source", "library-path", "compat"})
        .option("at", "KEY.PATH", "where the matrix is in the file, such as steps.0.matrix", at_)
        .option("map", "COLUMN=OPTION", "read a column as an option, such as package=components", mappings_)
        .flag("prune", "drop the rows that cannot be built, instead of failing", prune_);
  }

  int run(Session& session) const override {
    const auto jobs = check_matrix({os::user_path(file_), at_.value_or(""), mappings_}, words_, session.context);
    if (!session.global.json) {
      session.console.print(as_table(jobs, prune_));
    }
    require_rows(jobs, prune_, session.console);
    if (session.global.json) {
      session.console.print(compact(include_json(jobs)) + "\n");  // One line, as GITHUB_OUTPUT takes it.
    }
    return 0;
  }

 private:
  std::string file_;
  Words words_;
  std::optional<std::string> at_;
  Strings mappings_;
  bool prune_ = false;
};

}  // namespace

CommandEntry matrix_command() {
  return CommandEntry::of<MatrixCommand>("matrix", "expand a CI matrix and resolve every row",
                                         "ci.yml --at jobs.build.strategy.matrix");
}

}  // namespace cudaup
