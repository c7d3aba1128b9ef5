#include "cli/toolkits.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

int run_pin(Session& session) {
  const auto& operands = session.arguments.operands;
  const auto spec = operands.empty()
                        ? require_toolkit(session, gather(session), Purpose::look).toolkit.selection.release.text()
                        : std::string(trim(operands.front()));
  check_word("cuda", spec);
  const auto here = fs::current_path();
  if (const auto text = os::read_file(here / project_file, largest_user_file);
      text && parse_project_file(*text).contains("cuda")) {
    throw Error(Fault::input, "cudaup.yaml here already names a version, and goes before .cuda-version",
                "change its `cuda` line instead");
  }
  os::replace_file(here / version_file, spec + "\n");
  session.console.info("pinned CUDA " + spec + " in " + os::display(here / version_file));
  session.report({{"cuda", spec}, {"file", os::display(here / version_file)}}, "");
  return 0;
}

}  // namespace

Command pin_command() {
  return {"pin",
          "write .cuda-version in this folder",
          {"SPEC", "the default is the active toolkit's release", 0, 1},
          {},
          run_pin,
          "12.9"};
}

}  // namespace cudaup
