#pragma once

#include "cli/session.hpp"
#include "cli/syntax.hpp"

namespace cudaup {

// A command's arguments, and what it does with them: it calls app/, and prints.
class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Syntax& /*syntax*/) {}
  [[nodiscard]] virtual int run(Session& session) const = 0;
};

struct CommandEntry {
  template <class Kind>
  static CommandEntry of(const char* name, const char* summary, const char* example) {
    return {name, summary, example, []() -> std::unique_ptr<Command> { return std::make_unique<Kind>(); }};
  }

  std::string name;
  std::string summary;  // empty for one that only cudaup's own scripts call
  std::string example;
  std::unique_ptr<Command> (*make)();
  bool takes_words_after_dashes = false;
};

const std::vector<CommandEntry>& commands();

// One for each file in commands/.
CommandEntry action_command();
CommandEntry adopt_command();
CommandEntry bundle_command();
CommandEntry check_command();
CommandEntry complete_command();
CommandEntry deploy_command();
CommandEntry doctor_command();
CommandEntry env_command();
CommandEntry gc_command();
CommandEntry hook_command();
CommandEntry install_command();
CommandEntry list_command();
CommandEntry lock_command();
CommandEntry matrix_command();
CommandEntry mirror_command();
CommandEntry pin_command();
CommandEntry probe_driver_command();
CommandEntry remove_command();
CommandEntry resolve_command();
CommandEntry run_command();
CommandEntry shell_init_command();
CommandEntry use_command();
CommandEntry verify_command();
CommandEntry which_command();

}  // namespace cudaup
