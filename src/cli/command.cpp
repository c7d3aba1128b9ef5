#include "cli/command.hpp"

namespace cudaup {

const std::vector<CommandEntry>& commands() {
  static const std::vector<CommandEntry> all{
      install_command(), resolve_command(), run_command(),        env_command(),         which_command(),
      list_command(),    remove_command(),  gc_command(),         verify_command(),      use_command(),
      pin_command(),     adopt_command(),   shell_init_command(), doctor_command(),      lock_command(),
      matrix_command(),  mirror_command(),  bundle_command(),     check_command(),       deploy_command(),
      action_command(),  hook_command(),    complete_command(),   probe_driver_command()};
  return all;
}

}  // namespace cudaup
