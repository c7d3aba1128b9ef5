#include "project/lock.hpp"

#include "os/files.hpp"
#include "project/project.hpp"
#include "resolve/request_text.hpp"
#include "resolve/selection_json.hpp"

namespace cudaup {

namespace {

bool has_unfiltered_library(const Json& json, const Lock& lock) {
  const auto& stored = json.at("toolkits").front().at("components");
  const auto& components = lock.selections.front().components;
  for (std::size_t i = 0; i < components.size(); ++i) {
    if (member(stored.at(i), "filter") == "none" && components[i].is_library()) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<Lock> Lock::read(const Path& path) {
  const auto text = read_project_file(path, 8 * largest_user_file);
  return text ? std::optional(parse(*text, os::display(path))) : std::nullopt;
}

Lock Lock::parse(std::string_view text, const std::string& name) {
  try {
    const Json json = parse_json(text);
    check_format(json);
    Lock lock{json.at("request").get<Words>(), json.at("project").get<Words>(),
              map_to(json.at("toolkits"), read_pinned), json.value("compilers", Words{})};
    for (const auto& [platform, compiler] : lock.compilers) {
      Compiler::parse(compiler);
    }
    if (lock.selections.empty()) {
      throw Error(Fault::input, "it holds no toolkit");
    }
    lock.keeps_static_libraries = json.value("keeps_static_libraries", false) || has_unfiltered_library(json, lock);
    lock.has_link_only_libraries = json.value("has_link_only_libraries", false);
    lock.format = json.at("format").get<int>();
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
  Json json{{"format", stored_format},
            {"request", request},
            {"project", project},
            {"toolkits", map_to(selections, pinned_json)}};
  if (!compilers.empty()) {
    json["compilers"] = compilers;
  }
  if (keeps_static_libraries) {
    json["keeps_static_libraries"] = true;
  }
  if (has_link_only_libraries) {
    json["has_link_only_libraries"] = true;
  }
  return pretty(json);
}

}  // namespace cudaup
