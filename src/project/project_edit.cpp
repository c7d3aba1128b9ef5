#include "project/project_edit.hpp"

#include "base/json.hpp"
#include "project/project.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

std::string as_scalar(const std::string& text) {
  const bool is_plain = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@") ==
                            std::string::npos &&
                        !text.starts_with('@') && !text.starts_with('-');
  return is_plain ? text : compact(text);
}

std::string line_for(const Word& word, const std::string& value) {
  if (word.kind == Word::Kind::list) {
    return word.name + ": [" + join(map_to(split(value, "\n"), as_scalar), ", ") + "]";
  }
  return word.name + ": " + (word.name == "cuda" ? "'" + replace_all(value, "'", "''") + "'" : as_scalar(value));
}

// From its "#" on.
std::string comment_in(const std::string& line) {
  const auto at = trim(line).starts_with('#') ? line.find('#') : std::min(line.find(" #"), line.find("\t#"));
  return at == std::string::npos ? "" : std::string(trim(line.substr(at)));
}

}  // namespace

std::string with_words(std::string_view text, const Words& words) {
  auto expected = parse_project_file(text);
  const auto members = Yaml::parse(text)->members;
  const std::string mark = take_prefix(text, "\xef\xbb\xbf") ? "\xef\xbb\xbf" : "";
  const std::string line_end = text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
  auto lines = split_exactly(replace_all(std::string(text), "\r\n", "\n"), '\n');
  if (lines.back().empty()) {
    lines.pop_back();
  }
  auto unwritten = words;
  // From the last up, so that the line numbers of the others hold.
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    const auto& word = *find_word(member->key);
    const auto value = unwritten.extract(word.name);
    if (!value || member->line > lines.size()) {
      continue;
    }
    const auto first = lines.begin() + static_cast<std::ptrdiff_t>(member->line - 1);
    const auto end = member == members.rbegin()
                         ? lines.end()
                         : lines.begin() + static_cast<std::ptrdiff_t>(
                                               std::clamp((member - 1)->line - 1, member->line, lines.size()));
    const auto comment = comment_in(*first);
    *first = line_for(word, value.mapped()) + (comment.empty() ? "" : "  " + comment);
    Strings kept;
    for (const auto& line : Strings(first + 1, end)) {
      if (trim(line).empty() || !comment_in(line).empty()) {
        kept.push_back(comment_in(line));
      }
    }
    lines.insert(lines.erase(first + 1, end), kept.begin(), kept.end());
  }
  for (const auto& word : vocabulary()) {
    if (unwritten.contains(word.name)) {
      lines.push_back(line_for(word, unwritten.at(word.name)));
    }
    if (words.contains(word.name)) {
      expected[word.name] = join_lists(split(words.at(word.name), "\n"));
    }
  }
  auto edited = mark + join(lines, line_end) + line_end;
  try {
    if (parse_project_file(edited) == expected) {
      return edited;
    }
  } catch (const Error&) {
    // As below.
  }
  throw Error(Fault::input, "cudaup.yaml cannot be edited without losing some of it",
              "put each key at the start of a line of its own, or add these yourself: " + as_arguments(words));
}

}  // namespace cudaup
