#pragma once

#include <variant>

#include "cli/command.hpp"

namespace cudaup {

struct Invocation {
  GlobalOptions global;
  std::unique_ptr<const Command> command;
};

// What to run, or the text of --help or --version. Mistakes are Fault::input.
std::variant<Invocation, std::string> parse_command_line(Strings words);

// Whether an error is to be printed as JSON, even where the rest cannot be parsed.
bool asks_for_json(const Strings& words);

// For completions.
struct CommandShape {
  struct Option {
    std::string name;
    std::string letter;
    bool takes_value;
  };

  std::vector<Option> options;
  std::string operand;
};

CommandShape shape_of(const CommandEntry& entry);

}  // namespace cudaup
