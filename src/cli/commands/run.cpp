#include "activate/switching.hpp"
#include "cli/toolkits.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

// The toolkit, with a lock that keeps `remove` away for as long as the command runs.
std::pair<Match, std::optional<os::File>> hold_toolkit(Session& session, const Asked& asked) {
  constexpr int most_tries = 50;
  for (int tries = 0; tries < most_tries; ++tries) {
    auto match = session.prefix() && !asked.words.contains("cuda") ? require_toolkit(session, asked, Purpose::look)
                                                                   : ensure_toolkit(session, asked, Purpose::run);
    auto in_use = os::File::open_if_present(Toolkit::use_file(match.toolkit.root));
    // It may have been removed since we found it.
    if (match.toolkit.is_adopted || ((!in_use || in_use->try_lock(os::File::Lock::shared)) &&
                                     os::status(Toolkit::receipt_file(match.toolkit.root)))) {
      return {std::move(match), std::move(in_use)};
    }
    Cancel::root().sleep(std::chrono::milliseconds(10));
  }
  throw Error(Fault::other, "the toolkit keeps being removed", "stop what is removing it, then run the command again");
}

// In it the stubs have the names that the loader looks for.
constexpr const char* stub_driver_dir = "extras/stub-driver";

Path stub_driver_folder(const Toolkit& toolkit) {
  if (!fs::exists(toolkit.root / stub_driver_dir / "libcuda.so.1")) {
    throw Error(Fault::input, "this toolkit has no stub driver",
                "--stub-driver needs a Linux toolkit that cudaup installed with cudart, and without --runtime-only");
  }
  return toolkit.root / stub_driver_dir;
}

int run_run(Session& session) {
  const auto command = session.arguments.after_dashes.value_or(Strings{});
  if (command.empty()) {
    throw Error(Fault::input, "no command was given", "put it after --, as in: cudaup run 12.9 -- nvcc --version");
  }
  const auto asked = gather_for_use(session);
  const auto [match, in_use] = hold_toolkit(session, asked);
  auto environment = switched(os::environment(), activation_for(session, asked, match, true));
  environment["CUDAUP_NO_HOOK"] = "1";  // A shell that is the command keeps this toolkit.
  if (session.arguments.flag("stub-driver")) {
    auto& folders = environment["LD_LIBRARY_PATH"];
    folders += (folders.empty() ? "" : ":") + stub_driver_folder(match.toolkit).string();
  }
  if (in_use) {
    in_use->keep_open_in_child();
  }
  Cancel::root().check();
  try {
    os::become(command, environment);
  } catch (Error& error) {
    const bool is_missing = error.os_reason == std::errc::no_such_file_or_directory;
    error.hint =
        is_missing ? "if it is part of CUDA, add its component with -c" : "check that it is a program for this machine";
    session.console.show(error);
    return is_missing ? 127 : 126;  // As a shell does.
  }
}

}  // namespace

Command run_command() {
  return {"run",
          "run a command with a toolkit, installing that if needed",
          spec_operand(),
          request_options({{"prefix", "DIR", "use the standalone tree there"},
                           {"locked", "", "fail unless cudaup.lock fits"},
                           {"upgrade", "", "resolve afresh, even if an installed toolkit fits"},
                           {"stub-driver", "", "let a program that needs libcuda.so.1 start without a driver"}}),
          run_run,
          "12.9 -- nvcc -arch=sm_90 saxpy.cu"};
}

}  // namespace cudaup
