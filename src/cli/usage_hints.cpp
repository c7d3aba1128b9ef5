#include "cli/usage_hints.hpp"

#include <fmt/format.h>

namespace cudaup {
namespace {

std::string hint_for_option(const std::string& typed, const CommandEntry& command, const Strings& options) {
  if ((typed == "--cuda" || typed == "--version") && contains(options, "--components")) {
    return fmt::format("the version takes no option: cudaup {} {}", command.name, command.example);
  }
  const auto* longer = find_first(options, [&](const std::string& name) { return name.ends_with(typed.substr(1)); });
  const auto likely = longer != nullptr ? *longer : nearest(typed, options, typed.size() / 3);
  return likely ? "did you mean " + *likely + "?" : fmt::format("see `cudaup {} --help`", command.name);
}

}  // namespace

Error unknown_command(const std::string& typed) {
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
  const auto name = lower(typed);
  const auto names = map_to(commands(), [](const CommandEntry& command) { return command.name; });
  const auto likely = ours.contains(name) ? ours.at(name) : nearest(name, names, 2);
  return {Fault::input, "there is no command " + quote(typed),
          likely ? "did you mean `cudaup " + *likely + "`?" : "`cudaup --help` lists them"};
}

Error unexpected_word(const std::string& typed, const CommandEntry& command, const Strings& options, bool has_dashes) {
  const auto name = typed.substr(0, typed.find('='));
  Error error(Fault::input, "unexpected argument " + quote(typed), fmt::format("see `cudaup {} --help`", command.name));
  if (typed.size() > 1 && typed[0] == '-') {
    error.message = fmt::format("{} has no option {}", command.name, quote(name));
    error.hint = hint_for_option(name, command, options);
  } else if (contains(options, "--components")) {
    error.hint = "components go after -c, with commas: -c nvcc,cublas; " + error.hint;
  }
  if (command.takes_words_after_dashes && !has_dashes) {
    error.hint = fmt::format("put -- before the command: cudaup {} {}", command.name, command.example);
  }
  return error;
}

}  // namespace cudaup
