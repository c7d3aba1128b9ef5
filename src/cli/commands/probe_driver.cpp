#include "cli/session.hpp"
#include "host/driver.hpp"

namespace cudaup {

Command probe_driver_command() {
  const auto run = [](Session& session) {
    session.console.print(ask_driver());
    return 0;
  };
  return {probe_command, "", {}, {}, run, ""};
}

}  // namespace cudaup
