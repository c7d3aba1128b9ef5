
#include "activate/switching.hpp"
#include "cli/command.hpp"
#include "jobs/activating.hpp"
#include "jobs/build_folders.hpp"
#include "jobs/install.hpp"
#include "jobs/uv_cache.hpp"

namespace cudaup {
namespace {

class RunCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_)
        .words(words_)
        .prefix(settings_, "use the toolkit in this folder")
        .locked(settings_)
        .upgrade(settings_)
        .flag("stub-driver", "let a program that needs libcuda.so.1 start without a driver", stub_driver_);
  }

  int run(Session& session) const override {
    auto& context = session.context;
    const auto& command = session.global.after_dashes;
    if (command.empty()) {
      throw Error(Fault::input, "no command was given", "put it after --, as in: cudaup run 12.9 -- nvcc --version");
    }
    auto user = read_request(words_, settings_, Purpose::run, context);
    user.configured_toolkit = configured_toolkit(command);
    const auto [provided, in_use] = provide_and_hold(user, settings_, context);
    require_build_folder_fits(command, provided.toolkit.root);
    warn_of_clang_as_cuda_compiler(command, provided.plan.selection.release, context);
    const auto activation = activation_for(provided, Scope::cuda_work, context);
    warn_of_stale_wheels(command, activation, context);
    auto environment = switched(os::environment(), activation);
    environment["CUDAUP_NO_HOOK"] = "1";  // A shell that is the command keeps this toolkit.
    if (stub_driver_) {
      auto& folders = environment["LD_LIBRARY_PATH"];
      folders += (folders.empty() ? "" : ":") + stub_driver_folder(provided.toolkit).string();
    }
    std::ranges::for_each(in_use, &os::File::keep_open_in_child);
    Cancel::root().check();
    try {
      os::hand_over_to(command, environment);
    } catch (Error& error) {
      const bool is_missing = error.os_reason == std::errc::no_such_file_or_directory;
      error.hint =
          is_missing ? advice_on_missing_program(command.front()) : "check that it is a program for this machine";
      session.console.show(error);
      return is_missing ? 127 : 126;  // As a shell does.
    }
  }

 private:
  Words words_;
  Settings settings_;
  bool stub_driver_ = false;
};

}  // namespace

CommandEntry run_command() {
  auto entry = CommandEntry::of<RunCommand>("run", "run a command with a toolkit, installing that if needed",
                                            "12.9 -- nvcc -arch=sm_90 saxpy.cu");
  entry.takes_words_after_dashes = true;
  return entry;
}

}  // namespace cudaup
