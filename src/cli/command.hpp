#pragma once

#include <map>
#include <optional>

#include "resolve/words.hpp"

namespace cudaup {

class Session;

struct Option {
  std::string name;         // without its dashes
  std::string placeholder;  // empty for a flag
  std::string help;
  char letter = 0;
  bool repeats = false;
};

// What was typed, by option name.
struct Arguments {
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const {
    const auto found = options.find(name);
    return found == options.end() ? std::nullopt : std::optional(found->second.back());
  }
  [[nodiscard]] Strings values(const std::string& name) const {
    return options.contains(name) ? options.at(name) : Strings{};
  }
  [[nodiscard]] bool flag(const std::string& name) const {
    return options.contains(name) && parse_flag(name, options.at(name).back());
  }

  std::string command;
  std::map<std::string, Strings> options;
  Strings operands;
  std::optional<Strings> after_dashes;
};

struct Command {
  struct Operands {
    std::string name;
    std::string help;
    int least = 0;
    int most = 0;
  };

  std::string name;
  std::string summary;  // empty for one that only cudaup's own scripts call
  Operands operands;
  std::vector<Option> options;
  int (*run)(Session&);
  std::string example;
};

const std::vector<Command>& commands();
const std::vector<Option>& global_options();

// The optional SPEC, and the words of a request as options, followed by `more`.
Command::Operands spec_operand();
std::vector<Option> request_options(const std::vector<Option>& more = {}, const Strings& without = {"platforms"});

// One for each file in commands/.
Command resolve_command();
Command install_command();
Command env_command();
Command run_command();
Command list_command();
Command remove_command();
Command gc_command();
Command verify_command();
Command use_command();
Command pin_command();
Command adopt_command();
Command shell_init_command();
Command doctor_command();
Command lock_command();
Command matrix_command();
Command mirror_command();
Command bundle_command();
Command action_command();
Command hook_command();
Command complete_command();
Command probe_driver_command();

}  // namespace cudaup
