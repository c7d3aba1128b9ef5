#include "activate/formats.hpp"
#include "activate/shells.hpp"
#include "catalog/releases.hpp"
#include "cli/session.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

template <class Rows>
void add_names(Strings& names, const Rows& rows) {
  for (const auto& row : rows) {
    add_once(names, short_name(row.name));
  }
}

Strings values_for(const std::string& option) {
  Strings names;
  if (option == "components") {
    add_names(names, component_facts().groups);
    add_names(names, component_facts().components);
    std::for_each(libraries().begin(), libraries().end(),
                  [&](const Library& library) { add_once(names, library.product); });
  } else if (option == "arch") {
    names = {"native", "all", "all-major"};
    add_names(names, architecture_facts().targets);
  } else if (option.starts_with("platform") || option == "target") {
    add_names(names, platforms());
  }
  return option == "format" ? format_names() : option == "pick" ? Strings{"newest", "oldest"} : names;
}

Strings operands_for(const Session& session, const Command& command) {
  if (command.operands.name == "SHELL") {
    return {"bash", "zsh", "fish", "powershell"};
  }
  Strings names =
      session.home && command.operands.name == "SPEC" ? os::list_folder(session.home->toolkits()) : Strings{};
  if (contains(Strings{"install", "resolve", "use", "pin", "run", "lock"}, command.name)) {
    for (const auto& row : release_facts().releases) {
      add_once(names, row.since.series());
    }
  }
  return names;
}

// `words` end with the one being typed.
Strings candidates(const Session& session, const Strings& words) {
  Strings names;
  const auto* command =
      find_first(commands(), [&](const Command& one) { return words.size() > 1 && one.name == words.front(); });
  if (command == nullptr) {
    for (const auto& one : commands()) {
      names.push_back(one.summary.empty() ? "" : one.name);
    }
    return names;
  }
  if (contains(std::span(words).first(words.size() - 1), "--")) {
    return {};
  }
  const auto& previous = words[words.size() - 2];
  for (const auto* options : {&command->options, &global_options()}) {
    for (const auto& option : *options) {
      if (!option.placeholder.empty() &&
          (previous == "--" + option.name || previous == std::string{'-', option.letter})) {
        return values_for(option.name);
      }
      names.push_back("--" + option.name);
    }
  }
  return words.back().starts_with('-') ? names : operands_for(session, *command);
}

int run_complete(Session& session) {
  const auto words = session.arguments.after_dashes.value_or(Strings{});
  const std::string typed(trim(words.empty() ? "" : words.back()));
  const auto item = typed.rfind(',') + 1;  // Only the last item of a list is completed.
  std::string text;
  for (const auto& name : candidates(session, words)) {
    text += !name.empty() && name.starts_with(typed.substr(item)) ? typed.substr(0, item) + name + "\n" : "";
  }
  session.console.print(text);
  return 0;
}

}  // namespace

Command complete_command() {
  return {"complete", "", {}, {}, run_complete, "-- install -c cu"};
}

}  // namespace cudaup
