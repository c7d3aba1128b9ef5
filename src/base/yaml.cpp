#include "base/yaml.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <map>
#include <unordered_set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace cudaup {
namespace {

constexpr std::size_t deepest = 64;
constexpr std::size_t heaviest = 2'000'000;

Error at_line(std::size_t line, std::string_view problem) {
  return {Fault::input, fmt::format("line {}: {}", line, problem)};
}

const char* chars(const yaml_char_t* text) {
  return reinterpret_cast<const char*>(text);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.c_str()), text_.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Yaml::Node document() {
    advance();
    if (advance() == YAML_STREAM_END_EVENT) {
      return std::make_shared<Yaml>();
    }
    advance();
    auto root = node(0);
    advance();  // Reports what follows the value without belonging to it.
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      advance();
      if (const auto further = node(0); !further->is_null()) {
        Error error = at_line(further->line, "a second YAML document starts here");
        error.hint = "take out the `---` line, or keep one document in the file";
        throw Error(error);
      }
      advance();
    }
    return root;
  }

 private:
  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) {
      return event_.type;
    }
    const std::string problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      throw Error(Fault::input, "it is not UTF-8 text: " + problem, "save the file as UTF-8");
    }
    Error error = at_line(parser_.problem_mark.line + 1, problem);
    error.hint = "indent with spaces, not tabs, and put quotes around a value that starts with >, * or @";
    throw Error(error);
  }

  Yaml::Node node(std::size_t depth) {
    auto value = std::make_shared<Yaml>();
    value->line = event_.start_mark.line + 1;
    if (depth > deepest) {
      throw at_line(value->line, fmt::format("nested more than {} levels deep", deepest));
    }
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(chars(event_.data.alias.anchor));
      if (found == anchors_.end()) {
        throw at_line(value->line, "no anchor is named " + quote(chars(event_.data.alias.anchor)));
      }
      return found->second;
    }
    const std::string anchor = current_anchor();
    if (event_.type == YAML_SCALAR_EVENT) {
      value->text.assign(chars(event_.data.scalar.value), event_.data.scalar.length);
      value->quoted = event_.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      value->kind = Yaml::Kind::list;
      while (advance() != YAML_SEQUENCE_END_EVENT) {
        value->items.push_back(child(*value, depth));
      }
    } else {
      read_map(*value, depth);
    }
    if (!anchor.empty()) {
      anchors_[anchor] = value;
    }
    return value;
  }

  [[nodiscard]] std::string current_anchor() const {
    const yaml_char_t* name = event_.data.scalar.anchor;  // The first field of every kind of node event.
    return name != nullptr ? chars(name) : "";
  }

  Yaml::Node child(Yaml& parent, std::size_t depth) {
    auto value = node(depth + 1);
    parent.weight += value->weight + value->text.size() / 16;
    parent.height = std::max(parent.height, value->height + 1);
    if (parent.weight > heaviest || parent.height > deepest) {
      throw at_line(parent.line, fmt::format("aliases expand to over {} values or {} levels", heaviest, deepest));
    }
    return value;
  }

  void read_map(Yaml& map, std::size_t depth) {
    map.kind = Yaml::Kind::map;
    std::unordered_set<std::string> keys;
    std::vector<Yaml::Node> merged;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const auto key = child(map, depth);
      advance();
      auto value = child(map, depth);
      if (key->text == "<<" && !key->quoted) {
        const auto sources = value->kind == Yaml::Kind::list ? value->items : std::vector{value};
        merged.insert(merged.end(), sources.begin(), sources.end());
      } else if (keys.insert(key->text).second) {
        map.members.push_back({key->text, key->line, std::move(value)});
      } else {
        throw at_line(key->line, "the key " + quote(key->text) + " stands twice");
      }
    }
    for (const auto& source : merged) {
      std::copy_if(source->members.begin(), source->members.end(), std::back_inserter(map.members),
                   [&](const Yaml::Member& member) { return keys.insert(member.key).second; });
    }
  }

  std::string text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Yaml::Node> anchors_;
};

}  // namespace

Yaml::Node Yaml::parse(std::string_view text) {
  return Parser(text).document();
}

Yaml::Node Yaml::find(std::string_view key) const {
  const auto* found = find_first(members, [&](const Member& member) { return member.key == key; });
  return found != nullptr ? found->value : nullptr;
}

bool Yaml::is_null() const {
  return kind == Kind::scalar && !quoted && (text.empty() || text == "~" || lower(text) == "null");
}

}  // namespace cudaup
