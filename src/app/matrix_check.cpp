#include "app/matrix_check.hpp"

#include <fmt/format.h>

#include "app/planning.hpp"
#include "os/files.hpp"
#include "project/matrix_columns.hpp"

namespace cudaup {
namespace {

// What a row says about its runner cannot be checked from here.
Request request_of(Words words) {
  // A processor says nothing of the system, and MSVC does.
  const auto compiler = value_of(words, "host-compiler");
  if (!compiler.empty()) {
    check_word("host-compiler", compiler);
  }
  const bool is_windows = !compiler.empty() && lower(compiler) != "auto" && Compiler::parse(compiler).family == "msvc";
  if (is_windows && words.contains("platform") && lower(words["platform"]).find("linux") == std::string::npos) {
    words["platform"] =
        platform_named(platform_name(words["platform"])).processor == "x86_64" ? "windows-x86_64" : "windows-arm64";
  }
  return parse_request(words, is_windows ? "windows-x86_64" : platforms().front().name);
}

// Rows that differ only in columns that pass through share one answer.
struct Answer {
  std::optional<Request> request;
  std::string release;
  std::optional<Error> problem;
};

}  // namespace

std::vector<MatrixJob> check_matrix(const MatrixFile& matrix, const Words& common, Context& context) {
  const auto& file = matrix.path;
  const MatrixColumns columns(matrix.mappings);
  const auto text = os::read_file(file, largest_user_file);
  if (!text) {
    throw Error(Fault::input, "there is no file " + os::display(file), "name a YAML or JSON file that holds a matrix");
  }
  std::vector<MatrixJob> jobs;
  std::map<std::string, Answer> answers;
  std::size_t expanded_size = 0;
  in_context("cannot read " + os::display(file), [&] {
    for (const auto& row : expand_matrix(*matrix_at(Yaml::parse(*text), matrix.at))) {
      const auto line = row.empty() ? 1 : row.front().value->line;
      try {
        // Each row repeats what its axes hold, so a small file can ask for gigabytes.
        for (const auto& cell : row) {
          expanded_size += cell.key.size() + cell.value->text.size() + 16 * cell.value->weight;
        }
        if (expanded_size > 32 * mebibyte) {
          throw Error(Fault::input, "its rows come to more than the limit of 32 MiB",
                      "keep long values out of the matrix");
        }
        auto words = columns.words_of(row);
        words.insert(common.begin(), common.end());
        jobs.push_back({row_as_json(row), as_arguments(words), line});
        if (const auto [answer, is_new] = answers.try_emplace(jobs.back().request); is_new) {
          answer->second.request = request_of(std::move(words));
        }
      } catch (const Error& error) {
        if (error.fault != Fault::unsatisfiable) {
          throw error.within(fmt::format("line {}", line));
        }
        answers[jobs.back().request].problem = error;
      }
    }
  });

  std::vector<Answer*> open;
  for (auto& [request, answer] : answers) {
    if (answer.request) {
      open.push_back(&answer);
    }
  }
  const auto results = resolve_all(map_to(open, [](const Answer* answer) { return &answer->request.value(); }), context,
                                   Suggest::nothing);
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (const auto& plan = results[i].plan) {
      open[i]->release = plan->selection.release.text();
      warn_of(*plan, context.reporter);
    } else {
      open[i]->problem = results[i].conflict.value().as_error();
    }
  }
  for (auto& job : jobs) {
    const auto& answer = answers.at(job.request);
    if (!(job.problem = answer.problem)) {
      job.columns["release"] = answer.release;
    }
  }
  return jobs;
}

Json include_json(const std::vector<MatrixJob>& jobs) {
  Json rows = Json::array();
  for (const auto& job : jobs) {
    if (!job.problem) {
      rows.push_back(job.columns);
    }
  }
  return {{"include", std::move(rows)}};
}

void require_rows(const std::vector<MatrixJob>& jobs, bool prune, Reporter& reporter) {
  Strings causes;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (const auto& problem = jobs[i].problem) {
      causes.push_back(fmt::format("row {} ({}): {}", i + 1, jobs[i].request, problem->summary()));
    }
  }
  if (causes.size() < (prune ? jobs.size() : 1)) {
    for (const auto& cause : causes) {
      reporter.info("dropped " + cause);
    }
    return;
  }
  Error error(Fault::unsatisfiable, fmt::format("{} of {} rows cannot be built", causes.size(), jobs.size()),
              prune ? "change the matrix" : "exclude them in the matrix, or drop them with --prune");
  error.causes = std::move(causes);
  throw Error(error);
}

}  // namespace cudaup
