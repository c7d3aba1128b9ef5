#include "cli/command.hpp"
#include "host/driver.hpp"

namespace cudaup {
namespace {

class ProbeDriverCommand : public Command {
 public:
  int run(Session& session) const override {
    session.console.print(ask_driver());
    return 0;
  }
};

}  // namespace

CommandEntry probe_driver_command() {
  return CommandEntry::of<ProbeDriverCommand>(probe_command.c_str(), "", "");
}

}  // namespace cudaup
