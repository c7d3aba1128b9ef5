#include "matrix/matrix_columns.hpp"

#include <fmt/format.h>

#include "catalog/matrix.hpp"
#include "project/project.hpp"
#include "request/infer/python_package.hpp"

namespace cudaup {
namespace {

std::string squeezed(std::string_view key) {
  return join(split(lower(key), "-_ "), "");
}

std::string member_text(const Yaml& object, std::string_view key) {
  const auto* found =
      find_first(object.members, [&](const Yaml::Member& member) { return squeezed(member.key) == key; });
  return found != nullptr ? found->value->text : "";
}

// {name: gcc, version: 12} is one value. Any other object is more columns.
bool is_one_value(const Yaml& object) {
  return !member_text(object, "version").empty();
}

std::string text_of(const Word& word, const Yaml& value) {
  if (value.kind != Yaml::Kind::map || !is_one_value(value)) {
    return word_text(word, value);
  }
  const auto name = word.name == "host-compiler" ? member_text(value, "name") + "-" : "";
  return name + member_text(value, "version");
}

bool reads_as(const Word& word, const std::string& text) {
  try {
    Request request;
    word.parse(text, request);
    return request.from_machine.compiler_path.empty();
  } catch (const Error&) {
    return false;
  }
}

// Of an image such as nvidia/cuda:12.4.1-devel-ubuntu22.04.
std::string version_in_image(const std::string& text) {
  const auto tag = text.find("/cuda:");
  return tag == std::string::npos ? "" : split(text.substr(tag + 6) + "-?", "-").front();
}

// Whether one version says at least what the other does, as 12.4.1 does beside cu124.
bool refines(const std::string& finer, const std::string& coarser) {
  const auto one = parse_spec(finer);
  const auto other = parse_spec(coarser);
  const auto* range = std::get_if<VersionRange>(&one);
  const auto* wider = std::get_if<VersionRange>(&other);
  return range != nullptr && wider != nullptr && range->single() != nullptr && wider->holds(*range->single()) &&
         range->single()->size() >= wider->anchor().size();
}

Json as_json(const Yaml& value) {
  if (value.kind == Yaml::Kind::map) {
    return row_as_json(value.members);
  }
  if (value.kind == Yaml::Kind::list) {
    return map_to(value.items, [](const Yaml::Node& item) { return as_json(*item); });
  }
  if (value.is_null()) {
    return nullptr;
  }
  if (const auto word = lower(value.text); !value.quoted && (word == "true" || word == "false")) {
    return word == "true";
  }
  const auto number = value.quoted || value.text.size() > 15 ? std::nullopt : parse_number(value.text);
  return number && std::to_string(*number) == value.text ? Json(*number) : Json(value.text);
}

// Empty where it is not known which CUDA majors that version has builds for.
std::optional<ReleaseClaim> claim_of_framework(const FrameworkFacts::Row* framework, const std::string& text) {
  const auto version = framework != nullptr ? leading_version(text) : std::nullopt;
  const auto* build = version ? framework->build_of(*version) : nullptr;
  if (build == nullptr || build->majors.is_open()) {
    return std::nullopt;
  }
  return ReleaseClaim{
      build->majors, build->majors,
      fmt::format("{} {} has builds only for CUDA {}", framework->title, version->text(), build->majors.in_words()),
      false, framework->title};
}

}  // namespace

class MatrixColumns::RowReader {
 public:
  RowReading finish() {
    for (const auto& [name, text] : unread_versions_) {
      const auto version = value_of(row_.words, "cuda");
      if (version.empty() ? !row_.has_no_cuda : !refines(version, text) && !refines(text, version)) {
        throw unread(name, "cuda");
      }
    }
    settle_platform();
    if (!unread_about_cuda_.empty() && !row_.has_no_cuda && !row_.words.contains("cuda")) {
      throw unread(unread_about_cuda_, "cuda");
    }
    return std::move(row_);
  }

  // Gives the word that it was read as, if any.
  std::string read(const Cell& cell, const Meaning& meaning) {
    const auto& value = *cell.member->value;
    if (meaning.is_runner) {
      return read_runner(value);
    }
    for (const auto* word : meaning.words) {
      const bool has_its_shape =
          value.kind == Yaml::Kind::scalar || word->kind == Word::Kind::list || is_one_value(value);
      if ((meaning.is_certain || has_its_shape) && read_as(*word, text_of(*word, value), cell, meaning)) {
        return read_as_platform_ ? "platform" : word->name;
      }
    }
    return meaning.is_mapped ? "" : read_unknown(cell.name, value);
  }

 private:
  static Error unread(const std::string& column, const std::string& word) {
    return {Fault::input, "the column " + quote(column) + " is about CUDA, and cudaup cannot tell how",
            fmt::format("read it with --map {0}={1}, or ignore it with --map {0}=", column, word)};
  }

  bool read_as(const Word& word, const std::string& text, const Cell& cell, const Meaning& meaning) {
    const auto& facts = matrix_facts();
    const auto folded = lower(text);
    read_as_platform_ = false;
    if (word.name == "cuda" && meaning.is_certain) {
      row_.has_version_column = true;
      row_.has_no_cuda |= text.empty() || contains(facts.no_cuda, folded);
      if (row_.has_no_cuda || contains(facts.any_cuda, folded)) {
        return true;
      }
      return set(word, version_in_image(folded).empty() ? text : version_in_image(folded), cell);
    }
    if (text.empty()) {
      return meaning.is_certain;
    }
    if (!meaning.value_prefix.empty()) {
      return starts_with_digit(text) && set(word, meaning.value_prefix + text, cell);
    }
    if (word.name == "std" && contains(Strings{"all", "min", "max", "minmax"}, folded)) {
      row_.standards = folded;
      row_.standards_place = cell.place;
      return true;
    }
    // In many matrices `arch` is the processor.
    if (word.name == "platform" || (word.name == "arch" && !meaning.is_mapped && !starts_with_digit(text))) {
      read_as_platform_ = read_platform(text);
      if (read_as_platform_) {
        return true;
      }
    }
    // And `target` or `compiler` may be a name of the project's own.
    const bool may_be_other =
        !meaning.is_mapped && (word.name == "target" || (word.name == "host-compiler" &&
                                                         text.find_first_of("0123456789/\\") == std::string::npos));
    if (word.name == "target" && PlatformWords::read(text).lacks_cuda) {
      row_.has_no_cuda = true;
      return true;
    }
    return ((meaning.is_certain && !may_be_other) || reads_as(word, text)) && set(word, text, cell);
  }

  bool set(const Word& word, const std::string& text, const Cell& cell) {
    auto& value = row_.words[word.name];
    if (value.empty() || value == text || (word.name == "cuda" && refines(text, value))) {
      value = text;
    } else if (word.kind == Word::Kind::list) {
      value = join_lists({value, text});
    } else if (word.name == "host-compiler" && agree(value, text)) {
      value = Compiler::parse(text).version.size() > Compiler::parse(value).version.size() ? text : value;
    } else if (word.name != "cuda" || !refines(value, text)) {
      throw Error(Fault::input, "two columns give " + word.name, "ignore one with --map " + cell.name + "=");
    }
    return true;
  }

  // As `cc: gcc-12` does with `cxx: g++-12`, and `compiler: gcc` with `gcc: 12`.
  static bool agree(const std::string& one, const std::string& other) {
    const auto a = Compiler::try_parse(one);
    const auto b = Compiler::try_parse(other);
    return a && b && (a->means(*b) || b->means(*a));
  }

  bool read_platform(const std::string& text) {
    const auto said = PlatformWords::read(text);
    const auto listed = listed_platform_name(text);
    if (listed && (board_named(*listed) != nullptr || platform_named(*listed).is_tegra)) {
      row_.words["platform"] = *listed;
      return true;
    }
    if (!said.lacks_cuda && (said.has_unknown_words || (said.system.empty() && said.processor.empty()))) {
      return false;
    }
    merge(said, platform_);
    return true;
  }

  // Labels are the user's own, so unknown words in them are no fault.
  std::string read_runner(const Yaml& value) {
    const auto labels = map_to(value.items, [](const Yaml::Node& item) { return item->text; });
    const auto said = PlatformWords::read(value.text + " " + join(labels, " "));
    merge(said, runner_);
    return said.lacks_cuda || !said.system.empty() || !said.processor.empty() ? "platform" : "";
  }

  static void merge(const PlatformWords& said, PlatformWords& known) {
    known.system = said.system.empty() ? known.system : said.system;
    known.processor = said.processor.empty() ? known.processor : said.processor;
    known.lacks_cuda |= said.lacks_cuda;
  }

  std::string read_unknown(const std::string& name, const Yaml& value) {
    const auto text = lower(value.text);
    if (const auto version = version_in_image(text); reads_as(*find_word("cuda"), version)) {
      unread_versions_.emplace_back(name, version);
      return "";
    }
    const auto is_in_name = [&](const std::string& part) { return lower(name).find(part) != std::string::npos; };
    const bool is_about_cuda = std::ranges::any_of(matrix_facts().cuda_in_name, is_in_name);
    const bool is_switch =
        text.empty() || contains(matrix_facts().no_cuda, text) || contains(matrix_facts().any_cuda, text);
    if (is_about_cuda && !is_switch) {
      unread_about_cuda_ = name;
    }
    if (text.size() < 2 || text.find_first_of(digits) == std::string::npos ||
        (!is_about_cuda && !text.starts_with("cu"))) {
      return "";
    }
    if (is_about_cuda && (is_in_name("arch") || is_in_name("sm") || is_in_name("cap")) &&
        reads_as(*find_word("arch"), text)) {
      throw unread(name, "arch");
    }
    if (reads_as(*find_word("cuda"), text)) {
      unread_versions_.emplace_back(name, text);
    }
    return "";
  }

  // What a column says outright goes before what a runner's label implies, and MSVC implies Windows.
  void settle_platform() {
    auto& words = row_.words;
    const auto compiler = words.contains("host-compiler") ? Compiler::try_parse(words["host-compiler"]) : std::nullopt;
    PlatformWords said{.system = compiler && compiler->family == "msvc" ? "windows" : ""};
    merge(runner_, said);
    merge(platform_, said);
    if (const auto target = PlatformWords::read(value_of(words, "target"));
        target.system == "windows" && said.system != "linux") {
      merge(target, said);  // Windows is built for natively.
    }
    const auto* platform = said.platform();
    row_.has_no_cuda |= platform == nullptr;
    if (platform != nullptr && !(said.system.empty() && said.processor.empty())) {
      words.emplace("platform", platform->name);
    }
  }

  RowReading row_;
  PlatformWords platform_;
  PlatformWords runner_;
  bool read_as_platform_ = false;
  // By column. Harmless where they repeat the version that was read.
  std::vector<std::pair<std::string, std::string>> unread_versions_;
  std::string unread_about_cuda_;  // a column; harmless where another gave the version
};

MatrixColumns::MatrixColumns(const Strings& mappings) {
  for (const auto& mapping : mappings) {
    const auto sides = split_exactly(mapping, '=');
    const auto* word = sides.size() == 2 ? find_word(sides[1]) : nullptr;
    if (word == nullptr && !(sides.size() == 2 && sides[1].empty())) {
      throw Error(
          Fault::input, "--map cannot be " + quote(mapping),
          "write COLUMN=OPTION with an option of the request, such as package=components, or COLUMN= to ignore one");
    }
    mapped_[squeezed(sides[0])] = {.words = word != nullptr ? std::vector{word} : std::vector<const Word*>{},
                                   .is_certain = true,
                                   .is_mapped = true};
  }
}

const MatrixColumns::Meaning& MatrixColumns::meaning_of(const std::string& name) {
  const auto [known, is_new] = known_.try_emplace(name);
  auto& meaning = known->second;
  if (!is_new) {
    return meaning;
  }
  const auto key = squeezed(name.substr(name.rfind('.') + 1));
  for (const auto& spelling : {squeezed(name), key, squeezed(name.substr(0, name.find('.')))}) {
    if (mapped_.contains(spelling)) {
      return meaning = mapped_.at(spelling);
    }
  }
  const auto& facts = matrix_facts();
  const auto lists = [&](const std::map<std::string, Strings>& table, const Word& word) {
    return table.contains(word.name) && contains(table.at(word.name), key);
  };
  for (const auto& word : vocabulary()) {
    const bool is_certain = squeezed(word.name) == key || lists(facts.columns, word);
    if (is_certain || lists(facts.maybe, word)) {
      meaning.words.push_back(&word);
      meaning.is_certain |= is_certain;
    }
  }
  meaning.is_runner = contains(facts.runners, key);
  std::string_view subject = key;
  if (!take_suffix(subject, "version")) {
    take_suffix(subject, "ver");
  }
  meaning.framework = framework_facts().named(subject);
  if (meaning.words.empty() && subject.size() > 1 && Compiler::try_parse(subject)) {
    meaning = {.words = {find_word("host-compiler")}, .value_prefix = std::string(subject) + "-"};
  } else if (meaning.words.empty() && library_named(subject) != nullptr) {
    meaning = {.words = {find_word("components")}, .value_prefix = "compiler," + std::string(subject) + "@"};
  }
  return meaning;
}

bool MatrixColumns::is_telling(const std::string& key) {
  const auto& meaning = meaning_of(key);
  return meaning.is_certain && !meaning.words.empty() &&
         contains(Strings{"cuda", "arch", "host-compiler"}, meaning.words.front()->name);
}

std::vector<MatrixColumns::Cell> MatrixColumns::cells_of(const MatrixRow& row) {
  std::vector<Cell> cells;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const auto& [key, line, value] = row[column];
    if (value->kind != Yaml::Kind::map || (is_one_value(*value) && !meaning_of(key).words.empty())) {
      cells.push_back({key, &row[column], {column}});
      continue;
    }
    for (const auto& member : value->members) {
      cells.push_back({key + "." + member.key, &member, {column, member.key}});
    }
  }
  return cells;
}

std::vector<MatrixRow> MatrixColumns::with_lists_expanded(std::vector<MatrixRow> rows) {
  std::vector<MatrixRow> expanded;
  std::ranges::reverse(rows);
  while (!rows.empty()) {
    const auto row = std::move(rows.back());
    rows.pop_back();
    const auto cells = cells_of(row);
    const auto* listed = find_first(cells, [&](const Cell& cell) {
      const auto& items = cell.member->value->items;
      if (items.empty()) {
        return false;
      }
      const auto& meaning = meaning_of(cell.name);
      const bool has_processors =
          !PlatformWords::read(items.front()->text).processor.empty() && !starts_with_digit(items.front()->text);
      const bool takes_one = !meaning.words.empty() && (meaning.words.front()->kind != Word::Kind::list ||
                                                        has_processors || !meaning.value_prefix.empty());
      return takes_one || (meaning.is_runner && squeezed(cell.member->key) == "os" &&
                           !contains(map_to(items, [](const auto& item) { return item->text; }), "self-hosted"));
    });
    if (listed == nullptr) {
      expanded.push_back(row);
    } else {
      const auto each = rows_with_each(row, listed->place.column, listed->place.member, listed->member->value->items);
      rows.insert(rows.end(), each.rbegin(), each.rend());
    }
    check_row_count(expanded.size() + rows.size());
  }
  return expanded;
}

RowReading MatrixColumns::read(const MatrixRow& row) {
  RowReader reader;
  std::vector<ReleaseClaim> claims;
  for (const auto& cell : cells_of(row)) {
    const auto& meaning = meaning_of(cell.name);
    auto read_as = reader.read(cell, meaning);
    if (auto claim = claim_of_framework(meaning.framework, cell.member->value->text)) {
      read_as = claim->framework;
      claims.push_back(std::move(*claim));
    }
    readings_[cell.name].insert(read_as);
  }
  auto reading = reader.finish();
  reading.claims = std::move(claims);
  return reading;
}

void MatrixColumns::require_mappings_used() const {
  const auto columns = map_to(readings_, [](const auto& reading) { return reading.first; });
  for (const auto& mapping : mapped_) {
    const auto is_meant = [&](const std::string& column) {
      return squeezed(column) == mapping.first || contains(map_to(split(column, "."), squeezed), mapping.first);
    };
    if (std::ranges::none_of(columns, is_meant)) {
      throw Error(Fault::input, "--map names " + quote(mapping.first) + ", and there is no such column",
                  "the columns are " + join(columns, ", "));
    }
  }
}

Json row_as_json(const MatrixRow& row) {
  Json json = Json::object();
  for (const auto& cell : row) {
    json[cell.key] = as_json(*cell.value);
  }
  return json;
}

}  // namespace cudaup
