#include "project/project.hpp"

#include <fmt/format.h>

#include "os/files.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

template <class Parse>
auto read_user_file(const Path& path, const Parse& parse) {
  const auto text = read_project_file(path);
  return in_context("cannot read " + os::display(path),
                    [&] { return text ? std::optional(parse(*text)) : std::nullopt; });
}

}  // namespace

std::string word_text(const Word& word, const Yaml& value) {
  const auto is_nested = [](const Yaml::Node& item) { return item->kind != Yaml::Kind::scalar; };
  const bool takes_list = word.kind == Word::Kind::list;
  if (value.kind == Yaml::Kind::map || std::ranges::any_of(value.items, is_nested) ||
      (value.kind == Yaml::Kind::list && !takes_list)) {
    throw Error(Fault::input, word.name + (takes_list ? " takes a list of plain values" : " takes one plain value"));
  }
  if (value.kind == Yaml::Kind::list) {
    const auto items = map_to(value.items, [](const Yaml::Node& item) { return item->text; });
    return word.id == WordId::arch ? join(items, ",") : join_lists(items);
  }
  return value.is_null() ? "" : std::string(trim(value.text));
}

Words parse_project_file(std::string_view text) {
  const auto root = Yaml::parse(text);
  if (root->kind != Yaml::Kind::map && !root->is_null()) {
    throw Error(Fault::input, fmt::format("line {}: it does not hold `key: value` lines", root->line),
                "write, for example, `cuda: 12.9`, with a space after the colon");
  }
  Words words;
  for (const auto& entry : root->members) {
    in_context(fmt::format("line {}", entry.line), [&] {
      const auto* word = find_word(entry.key);
      if (word == nullptr) {
        const auto names = map_to(vocabulary(), [](const Word& known) { return known.name; });
        const auto likely = nearest(lower(entry.key), names, 3);
        throw Error(Fault::input, "there is no key " + quote(entry.key),
                    likely ? "did you mean " + *likely + "?" : "the keys are " + join(names, ", "));
      }
      const auto value = word_text(*word, *entry.value);
      if (value.empty() && word->kind == Word::Kind::list) {
        return;  // An empty list names nothing.
      }
      if (value.empty()) {
        throw Error(Fault::input, word->name + " is empty", "give it a value, or take the line out");
      }
      check_word(word->name, value);
      if (!words.emplace(word->name, value).second) {
        throw Error(Fault::input, "the key " + word->name + " stands twice");
      }
    });
  }
  return words;
}

std::string parse_version_file(std::string_view text) {
  take_prefix(text, "\xef\xbb\xbf");
  if (contains(text, '\0')) {
    throw Error(Fault::input, "it is not UTF-8 text; UTF-16, perhaps",
                "save it as UTF-8, or write it with `cudaup pin`");
  }
  Strings lines;
  for (const auto& line : split(text, "\r\n")) {
    for (auto& spec : split(line.substr(0, line.find('#')), "\"'")) {
      lines.push_back(std::move(spec));
    }
  }
  if (lines.size() != 1) {
    throw Error(Fault::input, lines.empty() ? "it is empty" : "it holds more than one line",
                "write one version in it, such as 12.9");
  }
  check_word("cuda", lines.front());
  return lines.front();
}

std::optional<std::string> read_project_file(const Path& path, std::size_t limit) {
  if (!os::status(path)) {
    return std::nullopt;
  }
  if (std::error_code unreadable; !fs::is_regular_file(path, unreadable)) {
    throw Error(Fault::input, os::display(path) + " is not a regular file, or is a link that leads to none",
                "put a plain file in its place, or delete it");
  }
  return os::read_file(path, limit);
}

Project Project::in(const Path& folder) {
  Project project{.folder = folder, .words_file = folder / project_file};
  if (os::status(folder / project_file_variant)) {
    if (os::status(project.words_file)) {
      throw Error(Fault::input,
                  fmt::format("{} has both {} and {}", os::display(folder), project_file, project_file_variant),
                  "keep one of them");
    }
    project.words_file = folder / project_file_variant;
  }
  project.words = read_user_file(project.words_file, parse_project_file).value_or(Words{});
  project.cuda_source = project.words_file;
  if (!project.words.contains("cuda")) {
    if (const auto spec = read_user_file(folder / version_file, parse_version_file)) {
      project.words["cuda"] = *spec;
      project.cuda_source = folder / version_file;
    }
  }
  return project;
}

std::optional<Project> Project::find(const Path& start) {
  for (Path folder = start;; folder = folder.parent_path()) {
    const auto has = [&](const std::string& name) {
      std::error_code unreadable;
      return fs::exists(fs::symlink_status(folder / name, unreadable));
    };
    if (has(project_file) || has(project_file_variant) || has(version_file) || has(lock_file)) {
      return in(folder);
    }
    if (!folder.has_relative_path()) {
      return std::nullopt;
    }
  }
}

}  // namespace cudaup
