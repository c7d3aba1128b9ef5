#include "activate/formats.hpp"
#include "catalog/releases.hpp"
#include "cli/command.hpp"
#include "cli/command_line.hpp"
#include "toolkit/installed.hpp"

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
    for (const auto& library : libraries()) {
      add_once(names, library.product);
    }
  } else if (option == "arch") {
    names = {"native", "all", "all-major"};
    add_names(names, architecture_facts().targets);
  } else if (option.starts_with("platform") || option == "target") {
    add_names(names, platforms());
  }
  return option == "format" ? format_names() : option == "pick" ? Strings{"newest", "oldest"} : names;
}

Strings operands_for(const Context& context, const std::string& command, const std::string& operand) {
  if (operand == "SHELL") {
    return {"bash", "zsh", "fish", "powershell"};
  }
  Strings names = context.home && operand == "SPEC" ? toolkit_names(*context.home) : Strings{};
  if (contains(Strings{"install", "resolve", "use", "pin", "run", "lock"}, command)) {
    for (const auto& row : release_facts().releases) {
      add_once(names, row.since.series());
    }
  }
  return names;
}

// `words` end with the one being typed.
Strings candidates(const Context& context, const Strings& words) {
  Strings names;
  const auto* command =
      find_first(commands(), [&](const CommandEntry& one) { return words.size() > 1 && one.name == words.front(); });
  if (command == nullptr) {
    for (const auto& one : commands()) {
      if (!one.summary.empty()) {
        names.push_back(one.name);
      }
    }
    return names;
  }
  if (contains(Strings(words.begin(), words.end() - 1), "--")) {
    return {};
  }
  const auto& previous = words[words.size() - 2];
  const auto shape = shape_of(*command);
  for (const auto& option : shape.options) {
    if (option.takes_value && (previous == "--" + option.name || previous == "-" + option.letter)) {
      return values_for(option.name);
    }
    names.push_back("--" + option.name);
  }
  return words.back().starts_with('-') ? names : operands_for(context, command->name, shape.operand);
}

class CompleteCommand : public Command {
 public:
  int run(Session& session) const override {
    const auto& words = session.global.after_dashes;
    const std::string typed(trim(words.empty() ? "" : words.back()));
    const auto item = typed.rfind(',') + 1;  // Only the last item of a list is completed.
    std::string text;
    for (const auto& name : candidates(session.context, words)) {
      text += name.starts_with(typed.substr(item)) ? typed.substr(0, item) + name + "\n" : "";
    }
    session.console.print(text);
    return 0;
  }
};

}  // namespace

CommandEntry complete_command() {
  auto entry = CommandEntry::of<CompleteCommand>("complete", "", "-- install -c cu");
  entry.takes_words_after_dashes = true;
  return entry;
}

}  // namespace cudaup
