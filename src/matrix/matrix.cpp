#include "matrix/matrix.hpp"

#include <fmt/format.h>

#include <span>

#include "base/error.hpp"

namespace cudaup {
namespace {

using Kind = Yaml::Kind;

Error at(const Yaml& node, const std::string& problem, const std::string& hint = {}) {
  return {Fault::input, fmt::format("line {}: {}", node.line, problem), hint};
}

const Yaml& as_map(const Yaml::Node& node) {
  if (node->kind != Kind::map) {
    throw at(*node, "a row must hold `key: value` pairs");
  }
  return *node;
}

const std::vector<Yaml::Node>& rows_under(const Yaml& matrix, std::string_view key) {
  static const std::vector<Yaml::Node> none;
  const auto list = matrix.find(key);
  if (list && !list->is_null() && list->kind != Kind::list) {
    throw at(*list, fmt::format("{} must be a list", key));
  }
  check_row_count(list ? list->items.size() : 0);
  return list ? list->items : none;
}

// As on GitHub, a pattern that is a map need only give some of the keys.
bool matches(const Yaml& value, const Yaml& pattern) {
  if (value.kind != pattern.kind || value.text != pattern.text) {
    return false;
  }
  const auto same_item = [](const Yaml::Node& a, const Yaml::Node& b) { return matches(*a, *b); };
  return std::equal(value.items.begin(), value.items.end(), pattern.items.begin(), pattern.items.end(), same_item) &&
         std::ranges::none_of(pattern.members, [&](const Yaml::Member& wanted) {
           const auto own = value.find(wanted.key);
           return !own || !matches(*own, *wanted.value);
         });
}

template <class Row>
auto column(Row& row, const std::string& key) {
  return find_first(row, [&](const Yaml::Member& member) { return member.key == key; });
}

bool row_matches(const MatrixRow& row, const MatrixRow& pattern) {
  return std::ranges::none_of(pattern, [&](const Yaml::Member& wanted) {
    const auto* own = column(row, wanted.key);
    return own == nullptr || !matches(*own->value, *wanted.value);
  });
}

// Every combination, with the last axis changing fastest. A value that is not a list is an axis of one.
std::vector<MatrixRow> combine(const MatrixRow& axes) {
  std::size_t count = axes.empty() ? 0 : 1;
  for (const auto& axis : axes) {
    if (axis.value->kind == Kind::list && axis.value->items.empty()) {
      throw at(*axis.value, "the axis " + quote(axis.key) + " is empty");
    }
    check_row_count(count *= std::max<std::size_t>(axis.value->items.size(), 1));
  }
  std::vector<MatrixRow> rows(count, axes);
  for (std::size_t i = 0; i < count; ++i) {
    auto rest = i;
    for (auto cell = rows[i].rbegin(); cell != rows[i].rend(); ++cell) {
      if (const auto values = cell->value; values->kind == Kind::list) {
        cell->value = values->items[rest % values->items.size()];
        rest /= values->items.size();
      }
    }
  }
  return rows;
}

std::vector<MatrixRow> expand_github(const Yaml& matrix) {
  MatrixRow axes = matrix.members;
  std::erase_if(axes, [](const Yaml::Member& axis) { return axis.key == "include" || axis.key == "exclude"; });
  auto rows = combine(axes);
  for (const auto& excluded : rows_under(matrix, "exclude")) {
    std::erase_if(rows, [&](const MatrixRow& row) { return row_matches(row, as_map(excluded).members); });
  }
  // An include extends each combination whose axes it does not contradict, or else becomes a row of its own.
  const auto combinations = rows.size();
  for (const auto& included : rows_under(matrix, "include")) {
    MatrixRow on_axes;
    MatrixRow extras;
    for (const auto& cell : as_map(included).members) {
      (column(axes, cell.key) != nullptr ? on_axes : extras).push_back(cell);
    }
    bool has_extended = false;
    for (auto& row : std::span(rows).first(combinations)) {
      if (!row_matches(row, on_axes)) {
        continue;
      }
      has_extended = true;
      for (const auto& cell : extras) {
        auto* own = column(row, cell.key);
        (own != nullptr ? *own : row.emplace_back()) = cell;
      }
    }
    if (!has_extended) {
      rows.push_back(included->members);
    }
  }
  return rows;
}

// Buildkite allows one dimension without a name.
MatrixRow buildkite_cells(const Yaml::Node& node) {
  return node->kind == Kind::map ? node->members : MatrixRow{{"cuda", node->line, node}};
}

std::vector<MatrixRow> expand_buildkite(const Yaml& matrix) {
  auto rows = combine(buildkite_cells(matrix.find("setup")));
  for (const auto& adjustment : rows_under(matrix, "adjustments")) {
    const auto with = as_map(adjustment).find("with");
    if (!with) {
      throw at(*adjustment, "an adjustment needs `with`");
    }
    const auto cells = buildkite_cells(with);
    const auto is_meant = [&](const MatrixRow& row) { return row_matches(row, cells); };
    if (const auto skip = adjustment->find("skip"); skip && !skip->is_null() && lower(skip->text) != "false") {
      std::erase_if(rows, is_meant);
    } else if (std::ranges::none_of(rows, is_meant)) {
      rows.push_back(cells);
    }
  }
  return rows;
}

void find_rows(const Yaml& node, const std::string& path, const std::function<bool(const std::string&)>& is_telling,
               Strings& found) {
  const auto is_a_row = [&](const Yaml::Node& item) {
    return std::ranges::any_of(item->members, [&](const Yaml::Member& cell) { return is_telling(cell.key); });
  };
  if (std::ranges::any_of(node.items, is_a_row) && !path.empty()) {
    found.push_back(path);
  }
  for (const auto& member : node.members) {
    if (member.key != "exclude") {
      find_rows(*member.value, path + (path.empty() ? "" : ".") + member.key, is_telling, found);
    }
  }
}

void find_matrices(const Yaml::Node& node, const std::string& path, Strings& found) {
  for (const auto& member : node->members) {
    if (member.key == "matrix") {
      found.push_back(path + member.key);
    } else {
      find_matrices(member.value, path + member.key + ".", found);
    }
  }
  for (std::size_t i = 0; i < node->items.size(); ++i) {
    find_matrices(node->items[i], fmt::format("{}{}.", path, i), found);
  }
}

}  // namespace

Yaml::Node matrix_at(const Yaml::Node& root, const std::string& path) {
  if (path.empty()) {
    Strings found;
    find_matrices(root, "", found);
    if (found.size() > 1) {
      found.resize(std::min<std::size_t>(found.size(), 10));
      throw Error(Fault::input, "it holds more than one matrix", "choose one with --at: " + join(found, ", "));
    }
    return found.empty() ? root : matrix_at(root, found.front());
  }
  auto node = root;
  for (const auto& step : split(path, ".[]")) {
    const auto index = parse_number(step);
    const auto next = index && *index < node->items.size() ? node->items[*index] : node->find(step);
    if (!next) {
      const auto keys = map_to(node->members, [](const Yaml::Member& member) { return member.key; });
      throw at(*node, "there is no " + quote(step) + " here",
               keys.empty() ? fmt::format("it is a list of {}, counted from 0", node->items.size())
                            : "the keys are " + join(keys, ", "));
    }
    node = next;
  }
  return node;
}

Strings places_of_rows(const Yaml::Node& root, const std::function<bool(const std::string&)>& is_telling) {
  Strings found;
  find_rows(*root, "", is_telling, found);
  return found;
}

std::vector<MatrixRow> rows_with_each(const MatrixRow& row, std::size_t column, const std::string& member,
                                      const std::vector<Yaml::Node>& items) {
  return map_to(items, [&](const Yaml::Node& item) {
    auto copy = row;
    if (member.empty()) {
      copy[column].value = item;
      return copy;
    }
    auto object = std::make_shared<Yaml>(*row[column].value);
    find_first(object->members, [&](const Yaml::Member& one) { return one.key == member; })->value = item;
    copy[column].value = std::move(object);
    return copy;
  });
}

void check_row_count(std::size_t rows) {
  if (rows > most_matrix_rows) {
    throw Error(Fault::input, "the matrix has more than the limit of 10,000 rows", "split it, or drop an axis");
  }
}

std::vector<MatrixRow> expand_matrix(const Yaml& matrix) {
  if (matrix.kind == Kind::scalar) {
    throw at(matrix, "this is not a matrix",
             "give axes, a Buildkite setup or a list of rows; --at names a place in the file");
  }
  auto rows = matrix.kind == Kind::list ? map_to(matrix.items, buildkite_cells)
              : matrix.find("setup")    ? expand_buildkite(matrix)
                                        : expand_github(matrix);
  check_row_count(rows.size());
  if (rows.empty()) {
    throw at(matrix, "the matrix has no rows");
  }
  return rows;
}

}  // namespace cudaup
