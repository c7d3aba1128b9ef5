#include "project/matrix_columns.hpp"

#include "project/project.hpp"

namespace cudaup {
namespace {

std::string text_of(const Word& word, const Yaml& value) {
  if (word.name == "host-compiler" && value.kind == Yaml::Kind::map) {
    const auto part = [&](std::string_view key) {
      const auto* found =
          find_first(value.members, [&](const Yaml::Member& member) { return folded_key(member.key) == key; });
      return found != nullptr ? found->value->text : "";
    };
    return part("name") + "-" + part("version");
  }
  return word_text(word, value);
}

// In many matrices `arch` is the processor, and `compiler` or `platform` a name that says too little to check.
const Word* meaning_by_value(const Word* word, const std::string& text) {
  const auto value = lower(text);
  if (word->name == "arch" &&
      contains(Strings{"x86_64", "amd64", "x64", "arm64", "aarch64", "sbsa", "ppc64le"}, value)) {
    return find_word("platform");
  }
  const bool lacks_version = word->name == "host-compiler" && value.find_first_of("0123456789") == std::string::npos &&
                             value.find_first_of("/\\") == std::string::npos && value != "auto";
  return lacks_version ? nullptr : word;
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

}  // namespace

MatrixColumns::MatrixColumns(const Strings& mappings) {
  for (const auto& word : vocabulary()) {
    meanings_[word.name] = &word;
  }
  for (const auto& [key, word] : std::map<std::string, std::string>{
           {"cuda-version", "cuda"}, {"cpu", "platform"}, {"compiler", "host-compiler"}, {"gpu-build-archs", "arch"}}) {
    meanings_[key] = find_word(word);
  }
  for (const auto& mapping : mappings) {
    const auto sides = split_exactly(mapping, '=');
    const auto* word = sides.size() == 2 ? find_word(sides[1]) : nullptr;
    if (word == nullptr && !(sides.size() == 2 && sides[1].empty())) {
      throw Error(Fault::input, "--map cannot be " + quote(mapping),
                  "write COLUMN=WORD with a word of the request, such as package=components, or COLUMN= to ignore one");
    }
    meanings_[folded_key(sides[0])] = word;
    mapped_.push_back(folded_key(sides[0]));
  }
}

Words MatrixColumns::words_of(const MatrixRow& row) const {
  Words words;
  for (const auto& cell : row) {
    const auto key = folded_key(cell.key);
    const auto found = meanings_.find(key);
    if (found == meanings_.end() || found->second == nullptr) {
      continue;
    }
    const auto text = text_of(*found->second, *cell.value);
    const auto* word = contains(mapped_, key) ? found->second : meaning_by_value(found->second, text);
    if (word == nullptr || text.empty()) {
      continue;
    }
    auto& value = words[word->name];
    if (!value.empty() && value != text && word->kind != Word::Kind::list) {
      throw Error(Fault::input, "two columns give " + word->name, "ignore one with --map " + cell.key + "=");
    }
    value = value.empty() || value == text ? text : value + "," + text;
  }
  return words;
}

Json row_as_json(const MatrixRow& row) {
  Json json = Json::object();
  for (const auto& cell : row) {
    json[cell.key] = as_json(*cell.value);
  }
  return json;
}

}  // namespace cudaup
