#include "project/lock.hpp"

#include "os/files.hpp"
#include "project/project.hpp"

namespace cudaup {

std::optional<Lock> Lock::read(const Path& path) {
  const auto text = read_project_file(path, 8 * largest_user_file);
  return text ? std::optional(parse(*text, os::display(path))) : std::nullopt;
}

Lock Lock::parse(std::string_view text, const std::string& name) {
  try {
    const Json json = parse_json(text);
    check_format(json, format_with_sources);
    Lock lock{json.at("request").get<Words>(), json.at("project").get<Words>(),
              map_to(json.at("toolkits"), Selection::from_json), json.value("compilers", Words{})};
    for (const auto& [platform, compiler] : lock.compilers) {
      Compiler::parse(compiler);
    }
    if (lock.selections.empty()) {
      throw Error(Fault::input, "it holds no toolkit");
    }
    for (auto& selection : lock.selections) {
      if (selection.uses_an_environment()) {
        throw Error(Fault::input, "it takes files from a Python environment");
      }
      for (auto& component : selection.components) {
        component.is_locked = true;
      }
    }
    for (const auto& [word, value] : lock.request) {
      check_word(word, value);
    }
    return lock;
  } catch (const std::exception&) {
    Error error = Error::current().within("cannot read " + name);
    error.fault = error.fault == Fault::integrity ? error.fault : Fault::input;
    if (error.detail != Detail::newer_format) {
      error.hint = "write it anew with `cudaup lock --upgrade`";
    }
    throw Error(error);
  }
}

Words Lock::words_beside(const Words& project_now) const {
  Words words = request;
  for (const auto& word : vocabulary()) {
    const auto value = value_of(project_now, word.name);
    if (value == value_of(project, word.name)) {
      continue;
    }
    words[word.name] = value;
    if (value.empty()) {
      words.erase(word.name);
    }
  }
  return words;
}

const Selection* Lock::selection_for(const std::string& platform) const {
  return find_first(selections, [&](const Selection& selection) {
    const auto* taken = platform_at(platform, selection.release);
    return taken != nullptr && taken->name == selection.platform;
  });
}

std::optional<Compiler> Lock::compiler_for(const std::string& platform) const {
  return compilers.contains(platform) ? std::optional(Compiler::parse(compilers.at(platform))) : std::nullopt;
}

std::string Lock::text() const {
  const bool has_new_words =
      request.contains("link-only") || request.contains("source") || request.contains("fetch-compiler");
  const int format =
      std::ranges::max(map_to(selections, [](const Selection& selection) { return selection.format(); }));
  Json json{{"format", has_new_words ? format_with_sources : format},
            {"request", request},
            {"project", project},
            {"toolkits", map_to(selections, [](const Selection& selection) { return selection.to_json(); })}};
  if (!compilers.empty()) {
    json["compilers"] = compilers;
  }
  return pretty(json);
}

}  // namespace cudaup
