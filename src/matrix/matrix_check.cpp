#include "matrix/matrix_check.hpp"

#include <fmt/format.h>

#include "catalog/compilers.hpp"
#include "choose/planning.hpp"
#include "jobs/settling.hpp"
#include "matrix/matrix_columns.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

struct ReadRow {
  MatrixRow cells;
  RowReading reading;
  std::string request;   // as arguments
  std::string question;  // that, and what its frameworks say
};

// Rows that differ only in columns that pass through share one answer.
struct Answer {
  std::optional<Request> request;
  std::optional<Version> release;
  std::optional<Error> problem;
};

std::string line_of(const MatrixRow& row) {
  return fmt::format("line {}", row.empty() ? 1 : row.front().value->line);
}

// Each row repeats what its axes hold, so a small file can ask for gigabytes.
void require_modest_size(const std::vector<MatrixRow>& rows) {
  std::size_t size = 0;
  for (const auto& row : rows) {
    for (const auto& cell : row) {
      size += cell.key.size() + cell.value->text.size() + 16 * cell.value->weight;
    }
  }
  if (size > 32 * mebibyte) {
    throw Error(Fault::input, "its rows come to more than the limit of 32 MiB", "keep long values out of the matrix");
  }
}

// Where other rows give a version, one that gives none is a job without CUDA, unless it asks for something else of it.
// A plain list of rows may leave the version to the compiler and the standard too.
void mark_rows_without_cuda(std::vector<ReadRow>& rows, bool is_plain_list) {
  if (std::ranges::none_of(rows, [](const ReadRow& row) { return row.reading.has_version_column; })) {
    return;
  }
  for (auto& row : rows) {
    auto& reading = row.reading;
    const auto has = [&](const char* word) { return reading.words.contains(word); };
    const bool asks_for_cuda = has("cuda") || has("arch") || has("components") ||
                               (is_plain_list && (has("host-compiler") || has("std") || !reading.standards.empty()));
    reading.has_no_cuda |= !reading.has_version_column && !asks_for_cuda;
  }
}

std::vector<ReadRow> read_rows(const Yaml& matrix, MatrixColumns& columns, const Words& common) {
  const auto all = columns.with_lists_expanded(expand_matrix(matrix));
  require_modest_size(all);
  auto rows = map_to(all, [&](const MatrixRow& row) {
    return ReadRow{row, in_context(line_of(row), [&] { return columns.read(row); })};
  });
  columns.require_mappings_used();
  const auto says_something = [](const auto& column) {
    return std::ranges::any_of(column.second,
                               [](const std::string& word) { return !word.empty() && word != "platform"; });
  };
  if (common.empty() && std::ranges::none_of(columns.readings(), says_something)) {
    auto names = map_to(columns.readings(), [](const auto& column) { return column.first; });
    names.resize(std::min<std::size_t>(names.size(), 20));
    throw Error(Fault::input, "no column names a CUDA version, a GPU or a compiler",
                "say which does, with --map COLUMN=cuda; the columns are " + join(names, ", "));
  }
  mark_rows_without_cuda(rows, matrix.kind == Yaml::Kind::list);
  for (auto& row : rows) {
    row.reading.words.insert(common.begin(), common.end());
    row.request = in_context(line_of(row.cells), [&] { return as_arguments(row.reading.words); });
    row.question =
        row.request + join(map_to(row.reading.claims, [](const ReleaseClaim& claim) { return claim.why; }), "");
  }
  return rows;
}

// A file with no `matrix` key is taken to be one. If it is not, its lists of rows are the places to try.
std::vector<ReadRow> read_matrix(const Yaml::Node& root, const std::string& at, MatrixColumns& columns,
                                 const Words& common) {
  const auto matrix = matrix_at(root, at);
  try {
    return read_rows(*matrix, columns, common);
  } catch (Error& error) {
    const auto places = places_of_rows(matrix, [&](const std::string& key) { return columns.is_telling(key); });
    if ((matrix == root || !at.empty()) && !places.empty() && !matrix->find("include")) {
      const auto whole_path = [&](const std::string& place) { return at.empty() ? place : at + "." + place; };
      error.hint = "if its rows are further in, choose them with --at: " + join(map_to(places, whole_path), ", ");
    }
    throw;
  }
}

void report_readings(const MatrixColumns& columns, Reporter& reporter) {
  Strings read;
  Strings passed;
  for (const auto& [column, words] : columns.readings()) {
    Strings named(words.begin(), words.end());
    std::erase(named, "");
    if (named.empty()) {
      passed.push_back(column);
    } else {
      read.push_back(column + " as " + join(named, " or "));
    }
  }
  reporter.info("read " + (read.empty() ? "no column" : join(read, ", ")) +
                (passed.empty() ? "" : "; passed on " + join(passed, ", ")));
}

// What a row says of its runner, such as `native`, stays unfilled and so rules nothing out.
Answer question_of(const ReadRow& row) {
  try {
    const auto& words = row.reading.words;
    if (words.contains("host-compiler")) {
      check_word("host-compiler", words.at("host-compiler"));
    }
    const auto compiler = Compiler::try_parse(value_of(words, "host-compiler"));
    const auto takes_it = [&](const Platform& platform) {
      return !compiler || platform.takes_compiler(compiler->family);
    };
    auto request = parse_request(words, find_first(platforms(), takes_it)->name);
    request.claims = row.reading.claims;
    return {.request = std::move(request)};
  } catch (Error& error) {
    if (error.fault == Fault::unsatisfiable) {
      return {.problem = error};
    }
    error.hint += "; --map COLUMN= ignores a column";
    throw error.within(line_of(row.cells));
  }
}

void answer_all(std::map<std::string, Answer>& answers, Context& context) {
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
      open[i]->release = plan->selection.release;
      warn_of(*plan, context.reporter);
    } else {
      open[i]->problem = results[i].conflict.value().as_error();
    }
  }
}

// One row for each standard that the release and the compiler support, or for the oldest and the newest of them.
std::vector<MatrixRow> rows_for_standards(const ReadRow& row, Request request, const Version& release) {
  const auto doubts_without = check_release(request, release).doubts.size();
  std::vector<Yaml::Node> years;
  for (const auto& standard : compiler_facts().standards) {
    request.standard = standard.year;
    if (const auto verdict = check_release(request, release);
        !verdict.refused() && verdict.doubts.size() == doubts_without) {
      years.push_back(std::make_shared<Yaml>(Yaml{.text = std::to_string(standard.year)}));
    }
  }
  const auto& which = row.reading.standards;
  if (which != "all" && years.size() > 1) {
    years.erase(years.begin() + (which == "max" ? 0 : 1), years.end() - (which == "min" ? 0 : 1));
  }
  return rows_with_each(row.cells, row.reading.standards_place.column, row.reading.standards_place.member, years);
}

}  // namespace

std::vector<MatrixJob> check_matrix(const MatrixFile& matrix, const Words& common, Context& context) {
  const auto words = settled_words(common, context);
  MatrixColumns columns(matrix.mappings);
  const auto text = os::read_file(matrix.path, largest_user_file);
  if (!text) {
    throw Error(Fault::input, "there is no file " + os::display(matrix.path),
                "name a YAML or JSON file that holds a matrix");
  }
  std::vector<ReadRow> rows;
  std::map<std::string, Answer> answers;
  in_context("cannot read " + os::display(matrix.path), [&] {
    rows = read_matrix(Yaml::parse(*text), matrix.at, columns, words);
    for (const auto& row : rows) {
      if (!row.reading.has_no_cuda && !answers.contains(row.question)) {
        answers[row.question] = question_of(row);
      }
    }
  });
  report_readings(columns, context.reporter);
  answer_all(answers, context);

  std::vector<MatrixJob> jobs;
  const Answer no_cuda;
  for (const auto& row : rows) {
    const auto& answer = row.reading.has_no_cuda ? no_cuda : answers.at(row.question);
    const bool has_standards = answer.release && !row.reading.standards.empty();
    for (const auto& cells : has_standards ? rows_for_standards(row, answer.request.value(), *answer.release)
                                           : std::vector<MatrixRow>{row.cells}) {
      jobs.push_back({row_as_json(cells), row.request, answer.problem});
      if (!answer.problem) {
        jobs.back().columns["release"] = answer.release ? answer.release->text() : "";
      }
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
