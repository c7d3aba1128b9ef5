#include "app/defaults.hpp"
#include "cli/command.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class PinCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("SPEC", "the default is the active toolkit's release", spec_);
  }

  int run(Session& session) const override {
    const auto [spec, file] = pin_version(spec_, session.context);
    session.console.info("pinned CUDA " + spec + " in " + os::display(file));
    session.report({{"cuda", spec}, {"file", os::display(file)}}, "");
    return 0;
  }

 private:
  std::optional<std::string> spec_;
};

}  // namespace

CommandEntry pin_command() {
  return CommandEntry::of<PinCommand>("pin", "write .cuda-version in this folder", "12.9");
}

}  // namespace cudaup
