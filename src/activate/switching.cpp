#include "activate/switching.hpp"

#include "host/machine.hpp"

namespace cudaup {
namespace {

Json read_note(const os::Environment& environment) {
  try {
    return parse_json(value_of(environment, note_variable));
  } catch (const Error&) {
    return {};
  }
}

Strings entries_of(const std::string& value) {
  return value.empty() ? Strings{} : split_exactly(value, os::list_separator());
}

// The note of one change is {"was": the old value or null, "now": the new} for a plain variable. For a list it is
// {"added": [...], "moved": [[index, entry]...], "unset": whether the variable was}.
Json apply(const Change& change, os::Environment& environment) {
  const auto name = os::variable_key(change.name);
  const auto found = environment.find(name);
  const Json before = found == environment.end() ? Json() : Json(found->second);
  if (change.kind == Change::Kind::unset) {
    environment.erase(name);
    return {{"was", before}, {"now", nullptr}};
  }
  auto& value = environment[name];
  if (change.kind == Change::Kind::set) {
    value = change.values.front();
    return {{"was", before}, {"now", fingerprint(value)}};
  }
  if (change.kind != Change::Kind::prepend) {
    const auto flags = join(change.values, change.separator(false)) + (value.empty() ? "" : change.separator(false));
    value.insert(0, flags);
    return {{"flags", flags}, {"unset", before.is_null()}};
  }
  Json moved = Json::array();
  auto entries = change.values;
  const auto old_entries = entries_of(value);
  for (std::size_t i = 0; i < old_entries.size(); ++i) {
    contains(change.values, old_entries[i]) ? moved.push_back({i, old_entries[i]}) : entries.push_back(old_entries[i]);
  }
  value = join(entries, std::string(1, os::list_separator()));
  return {{"added", change.values}, {"moved", moved}, {"unset", before.is_null()}};
}

void undo(const std::string& name, const Json& note, os::Environment& environment) {
  const auto found = environment.find(name);
  if (note.contains("now")) {
    if (note.at("now") == (found == environment.end() ? Json() : Json(fingerprint(found->second)))) {
      environment.erase(name);
      if (note.at("was").is_string()) {
        environment[name] = note.at("was");
      }
    }
    return;
  }
  if (found == environment.end()) {
    return;
  }
  auto& value = found->second;
  if (note.contains("flags")) {
    value = replace_all(value, note.at("flags").get<std::string>(), "");
  } else {
    auto entries = entries_of(value);
    for (const auto& added : note.at("added")) {
      std::erase(entries, added.get<std::string>());
    }
    for (const auto& moved : note.at("moved")) {
      const auto index = std::min(moved.at(0).get<std::size_t>(), entries.size());
      entries.insert(entries.begin() + static_cast<std::ptrdiff_t>(index), moved.at(1).get<std::string>());
    }
    value = join(entries, std::string(1, os::list_separator()));
  }
  if (value.empty() && note.at("unset") == true) {
    environment.erase(found);
  }
}

// Names from the note end up in shell code, and the note may have come from anywhere.
bool is_variable_name(const std::string& name) {
  return !name.empty() && std::ranges::none_of(name, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '_';
  });
}

}  // namespace

os::Environment deactivated(os::Environment environment) {
  if (!environment.contains(note_variable)) {
    return environment;
  }
  const Json note = read_note(environment);
  for (const auto& [name, change] : member(note, "changes").items()) {
    try {
      if (is_variable_name(name)) {
        undo(name, change, environment);
      }
    } catch (const Json::exception&) {
      // A note that was tampered with cannot be undone; the variable stays as it is.
    }
  }
  environment.erase(note_variable);
  return environment;
}

os::Environment switched(const os::Environment& environment, const Activation& activation) {
  auto result = deactivated(environment);
  Json note{{"root", activation.root}};
  for (const auto& change : activation.changes) {
    note["changes"][os::variable_key(change.name)] = apply(change, result);
  }
  result[note_variable] = compact(note);
  return result;
}

std::string active_root(const os::Environment& environment) {
  const Json note = read_note(environment);
  return member(note, "root").is_string() ? note.at("root").get<std::string>() : "";
}

Assignments assignments(const os::Environment& before, const os::Environment& after, const Activation* activation) {
  std::map<std::string, std::string> names;  // as they are spelled, by their key
  if (activation != nullptr) {
    names[note_variable] = note_variable;
    for (const auto& change : activation->changes) {
      names[os::variable_key(change.name)] = change.name;
    }
  }
  for (const auto& [one, other] : {std::pair{&before, &after}, std::pair{&after, &before}}) {
    for (const auto& [name, value] : *one) {
      if (const auto found = other->find(name); found == other->end() || found->second != value) {
        names.emplace(name, name);
      }
    }
  }
  return map_to(names, [&](const auto& name) {
    const auto found = after.find(name.first);
    return std::pair(name.second, found == after.end() ? std::nullopt : std::optional(found->second));
  });
}

}  // namespace cudaup
