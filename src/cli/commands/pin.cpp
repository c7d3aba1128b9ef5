#include "cli/command.hpp"
#include "jobs/pinning.hpp"
#include "os/filesystem.hpp"
#include "resolve/request_text.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {
namespace {

class PinCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_, "the default is the active toolkit's release").for_paths(words_).word(words_, "without");
  }

  int run(Session& session) const override {
    const auto [words, file] = pin(words_, session.context);
    const auto shown = words.size() == 1 ? "CUDA " + words.begin()->second : as_arguments(words);
    session.console.info("pinned " + shown + " in " + os::display(file));
    Json json = words;
    json["file"] = os::display(file);
    session.report(json, "");
    return 0;
  }

 private:
  Words words_;
};

}  // namespace

CommandEntry pin_command() {
  return CommandEntry::of<PinCommand>("pin", "write .cuda-version in this folder, or with --for cudaup.yaml", "12.9");
}

}  // namespace cudaup
