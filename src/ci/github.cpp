#include "ci/github.hpp"

#include <fmt/format.h>

namespace cudaup::github {
namespace {

std::string percent_encoded(const std::string& text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    result += contains(special, letter) ? fmt::format("%{:02X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result;
}

}  // namespace

std::string entry(const std::string& name, const std::string& value) {
  if (value.find_first_of("\r\n") == std::string::npos) {
    return name + "=" + value + "\n";
  }
  auto delimiter = "cudaup_" + fingerprint(value);
  while (value.find(delimiter) != std::string::npos) {
    delimiter += "_";
  }
  return fmt::format("{0}<<{1}\n{2}\n{1}\n", name, delimiter, value);
}

std::string command(const std::string& name, const std::string& message, const std::string& title) {
  return fmt::format("::{}{}::{}\n", name, title.empty() ? "" : " title=" + percent_encoded(title, "%\r\n:,"),
                     percent_encoded(message, "%\r\n"));
}

std::string cell(const std::string& text) {
  std::string result;
  for (const char letter : printable(text)) {
    result += contains(std::string_view("|<>&[]`*_\\#!~$@"), letter) ? fmt::format("&#{};", static_cast<int>(letter))
                                                                     : std::string(1, letter);
  }
  return result;
}

Files activation_files(const Activation& activation, os::Environment environment, Note note) {
  if (note == Note::none) {
    environment.erase(note_variable);
  }
  Files files;
  // A variable cannot be unset there, and PATH only added to.
  for (const auto& [name, value] : assignments(environment, switched(environment, activation), &activation)) {
    if (name != "PATH" && (name != note_variable || note == Note::kept) &&
        (value || environment.contains(os::variable_key(name)))) {
      files.env += entry(name, value.value_or(""));
    }
  }
  for (const auto& change : activation.changes) {
    for (const auto& folder : change.name == "PATH" ? change.values : Strings{}) {
      files.path.insert(0, folder + "\n");  // The last line comes first.
    }
  }
  return files;
}

bool append(const std::string& variable, std::string_view text) {
  const auto path = os::variable(variable);
  if (path) {
    const auto file = os::File::open_or_create(*path);
    file.write_at(file.size(), text);
  }
  return path.has_value();
}

}  // namespace cudaup::github
