#include "ci/action_inputs.hpp"

#include "os/files.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {

namespace {

CacheUse parse_cache_use(const std::string& text) {
  try {
    return lower(text) == "auto"       ? CacheUse::where_it_pays
           : parse_flag("cache", text) ? CacheUse::always
                                       : CacheUse::never;
  } catch (Error& error) {
    error.hint = "write auto, true or false";
    throw;
  }
}

}  // namespace

RawInputs parse_raw_inputs(std::string_view json) {
  return read_json(json, "CUDAUP_INPUTS", Fault::input, [](const Json& object) {
    RawInputs inputs;
    for (const auto& [name, value] : object.items()) {
      const auto text = value.is_string() ? value.get<std::string>() : value.dump();
      if (!value.is_null() && !trim(text).empty()) {
        inputs[folded_key(name)] = trim(text);
      }
    }
    return inputs;
  });
}

RawInputs with_paths_of_container(RawInputs inputs, const os::Environment& environment) {
  for (auto& [name, text] : inputs) {
    auto variable = "CUDAUP_INPUT_" + replace_all(name, "-", "_");
    std::ranges::transform(variable, variable.begin(), [](unsigned char letter) { return std::toupper(letter); });
    const std::string translated(trim(value_of(environment, variable)));
    if (translated.empty() || translated == text) {
      continue;
    }
    // The runner translates only the start of a variable, and the other lines have the same start.
    const auto [host, inside] = std::mismatch(text.rbegin(), text.rend(), translated.rbegin(), translated.rend());
    const std::string of_host(text.begin(), host.base());
    text = of_host.empty()
               ? translated
               : replace_all(translated, "\n" + of_host, "\n" + std::string(translated.begin(), inside.base()));
  }
  return inputs;
}

ActionInputs ActionInputs::from(const RawInputs& inputs) {
  using Text = const std::string&;
  ActionInputs result;
  const std::map<std::string, std::function<void(Text)>> readers{
      {"prefix", [&](Text text) { result.settings.prefix = os::user_path(text); }},
      {"locked", [&](Text text) { result.settings.locked = parse_flag("locked", text); }},
      {"wheel-index", [&](Text text) { result.network.wheel_index = text; }},
      {for_key, [&](Text text) { result.words[for_key] = text; }},
      {"mirror", [&](Text text) { result.network.mirrors = {text}; }},
      {"cache", [&](Text text) { result.cache = parse_cache_use(text); }},
      {"register-visual-studio",
       [&](Text text) { result.register_visual_studio = parse_flag("register-visual-studio", text); }},
      {"file", [&](Text text) { result.matrix.path = os::user_path(text); }},
      {"at", [&](Text text) { result.matrix.at = text; }},
      {"map", [&](Text text) { result.matrix.mappings = split(text, ", \r\n"); }},
      {"prune", [&](Text text) { result.prune = parse_flag("prune", text); }},
      // These are for the script that finds cudaup.
      {"if-unsupported", [](Text) {}},
      {"cudaup-path", [](Text) {}},
  };
  for (const auto& [name, value] : inputs) {
    if (readers.contains(name)) {
      readers.at(name)(value);
    } else if (find_word(name) != nullptr) {
      result.words[name] = value;
    } else {
      auto names = map_to(vocabulary(), [](const Word& word) { return word.name; });
      append(names, map_to(readers, [](const auto& reader) { return reader.first; }));
      const auto likely = name.ends_with("version") ? "cuda" : nearest(name, names, 2);
      throw Error(Fault::input, "the action has no input " + quote(name),
                  likely ? "did you mean " + *likely + "?" : "take it out");
    }
  }
  return result;
}

}  // namespace cudaup
