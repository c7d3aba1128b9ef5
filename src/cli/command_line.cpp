#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/url.hpp"

namespace cudaup {
namespace {

// Wrapped for 80 columns.
std::string help_row(const std::string& name, const std::string& help) {
  constexpr std::size_t indent = 26;
  constexpr std::size_t width = 79;
  std::string text;
  std::string line = "  " + name;
  for (const auto& word : split(help, " ")) {
    if (line.size() + 1 + word.size() > width || (text.empty() && line == "  " + name && line.size() >= indent - 1)) {
      text += std::exchange(line, "") + "\n";
    }
    line = fmt::format("{:<{}} {}", line, indent - 1, word);
  }
  return text + line + "\n";
}

std::string help_for(const std::vector<Option>& options) {
  std::string text;
  for (const auto& option : options) {
    const auto letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
    text += help_row(std::string(trim(fmt::format("{}--{} {}", letter, option.name, option.placeholder))), option.help);
  }
  return text;
}

std::string help_for(const Command* command) {
  const auto everywhere = "\nEverywhere:\n" + help_for(global_options());
  if (command == nullptr) {
    std::string text =
        "cudaup installs and switches CUDA toolkits, without root.\n\nUsage: cudaup COMMAND [OPTIONS]\n\nCommands:\n";
    for (const auto& one : commands()) {
      text += one.summary.empty() ? "" : fmt::format("  {:<12}{}\n", one.name, one.summary);
    }
    return text + everywhere + "\nStart with `cudaup install`; `cudaup COMMAND --help` tells more.\n";
  }
  const auto& operands = command->operands;
  const auto name = operands.name + (operands.most > 1 ? "..." : "");
  const auto usage = operands.most == 0 ? "" : operands.least > 0 ? " " + name : " [" + name + "]";
  return fmt::format("cudaup {0}: {1}\n\nUsage: cudaup {0}{2} [OPTIONS]{3}\n{4}{5}{6}{7}\nExample: cudaup {0} {8}\n",
                     command->name, command->summary, usage, command->name == "run" ? " -- COMMAND..." : "",
                     operands.most == 0 ? "" : "\n" + help_row(operands.name, operands.help),
                     command->options.empty() ? "" : "\nOptions:\n", help_for(command->options), everywhere,
                     command->example);
}

std::string hint_for_command(const std::string& typed) {
  // What other package and version managers call them.
  static const std::map<std::string, std::string> ours{{"uninstall", "remove"},
                                                       {"rm", "remove"},
                                                       {"delete", "remove"},
                                                       {"add", "install -c"},
                                                       {"update", "install --upgrade"},
                                                       {"upgrade", "install --upgrade"},
                                                       {"activate", "env"},
                                                       {"deactivate", "env --deactivate"},
                                                       {"default", "use"},
                                                       {"switch", "use"},
                                                       {"exec", "run"},
                                                       {"clean", "gc"},
                                                       {"prune", "gc"},
                                                       {"search", "list --available"},
                                                       {"version", "--version"}};
  const auto likely = ours.contains(typed)
                          ? ours.at(typed)
                          : nearest(typed, map_to(commands(), [](const Command& one) { return one.name; }), 2);
  return likely ? "did you mean `cudaup " + *likely + "`?" : "`cudaup --help` lists them";
}

std::string hint_for_option(const std::string& typed, const Command& command, const std::vector<Option>& options) {
  if ((typed == "--cuda" || typed == "--version") && command.operands.name == "SPEC") {
    return fmt::format("the version takes no option: cudaup {} {}", command.name, command.example);
  }
  const auto names = map_to(options, [](const Option& option) { return "--" + option.name; });
  const auto* longer = find_first(names, [&](const std::string& name) { return name.ends_with(typed.substr(1)); });
  const auto likely = longer != nullptr ? *longer : nearest(typed, names, typed.size() / 3);
  return likely ? "did you mean " + *likely + "?" : fmt::format("see `cudaup {} --help`", command.name);
}

// Takes the command's name out of the words. Options that go everywhere may stand before it.
const Command* take_command(Strings& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with('-') || (word != words.begin() && word[-1] == "--mirror")) {
      continue;
    }
    const auto* command = find_first(commands(), [&](const Command& one) { return one.name == lower(*word); });
    if (command == nullptr) {
      throw Error(Fault::input, "there is no command " + quote(without_credentials(*word)),
                  hint_for_command(lower(*word)));
    }
    words.erase(word);
    return command;
  }
  return nullptr;
}

void check_extras(const Arguments& arguments, const Command& command, const std::vector<Option>& options) {
  const auto& extras = arguments.operands;
  const bool lacks_dashes = command.name == "run" && !arguments.after_dashes;
  const auto use_dashes = "put -- before the command: cudaup run " + command.example;
  if (const auto* unknown =
          find_first(extras, [](const std::string& word) { return word.size() > 1 && word[0] == '-'; })) {
    const auto name = unknown->substr(0, unknown->find('='));
    throw Error(Fault::input, fmt::format("{} has no option {}", command.name, quote(name)),
                lacks_dashes ? use_dashes : hint_for_option(name, command, options));
  }
  if (std::ssize(extras) > command.operands.most) {
    throw Error(
        Fault::input, "unexpected argument " + quote(without_credentials(extras.back())),
        lacks_dashes
            ? use_dashes
            : fmt::format("components go after -c, with commas: -c nvcc,cublas; see `cudaup {} --help`", command.name));
  }
  if (std::ssize(extras) < command.operands.least) {
    throw Error(Fault::input, fmt::format("{} needs {}", command.name, command.operands.name),
                fmt::format("for example: cudaup {} {}", command.name, command.example));
  }
}

// CLI11 would take the next option for the value, so that `--prefix --json` made a folder of that name.
void check_values(const Strings& words, const std::vector<Option>& options) {
  const auto option_at = [&](std::size_t i) {
    return find_first(options, [&](const Option& one) {
      return words[i] == "--" + one.name || words[i] == std::string{'-', one.letter};
    });
  };
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const auto* option = option_at(i);
        option != nullptr && !option->placeholder.empty() && (i + 1 == words.size() || option_at(i + 1) != nullptr)) {
      throw Error(Fault::input, words[i] + " needs a value",
                  fmt::format("{} {}: {}", words[i], option->placeholder, option->help));
    }
  }
}

// Gives the words that are left.
Strings take_options(Strings words, const std::vector<Option>& options, Arguments& arguments) {
  check_values(words, options);
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  parser.allow_windows_style_options(false);
  for (const auto& option : options) {
    const auto names = (option.letter != 0 ? fmt::format("-{},", option.letter) : "") + "--" + option.name;
    auto* added = option.placeholder.empty() ? parser.add_flag(names) : parser.add_option(names)->expected(1);
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  try {
    std::reverse(words.begin(), words.end());
    parser.parse(words);
  } catch (const CLI::ParseError& error) {
    throw Error(Fault::input, without_credentials(error.what()),
                fmt::format("see `cudaup {} --help`", arguments.command));
  }
  for (const auto& option : options) {
    if (const auto& results = parser.get_option("--" + option.name)->results(); !results.empty()) {
      arguments.options[option.name] = results;
    }
  }
  return parser.remaining();
}

}  // namespace

std::variant<Arguments, std::string> parse_command_line(Strings words) {
  Arguments arguments;
  if (const auto dashes = std::find(words.begin(), words.end(), "--"); dashes != words.end()) {
    arguments.after_dashes.emplace(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  if (!words.empty() && words.front() == "help") {
    words.front() = "--help";
  }
  const auto* command = take_command(words);
  if (command == nullptr && (contains(words, "--version") || contains(words, "-V"))) {
    return "cudaup " CUDAUP_VERSION "\n";
  }
  if (contains(words, "--help") || contains(words, "-h") || (command == nullptr && words.empty())) {
    return help_for(command);
  }
  if (command == nullptr) {
    throw Error(Fault::input, "no command was given", "`cudaup --help` lists them");
  }

  auto options = command->options;
  options.insert(options.end(), global_options().begin(), global_options().end());
  arguments.command = command->name;
  // Setting the parser up takes a tenth of a plain `env` or `run`.
  const bool has_options = any(words, [](const std::string& word) { return word.starts_with('-'); });
  arguments.operands = has_options ? take_options(std::move(words), options, arguments) : words;
  check_extras(arguments, *command, options);
  if (arguments.after_dashes && command->name != "run" && command->name != "complete") {
    throw Error(Fault::input, command->name + " takes nothing after --", "to run a command, use `cudaup run`");
  }
  return arguments;
}

}  // namespace cudaup
