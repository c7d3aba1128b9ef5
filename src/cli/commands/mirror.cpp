#include <fmt/format.h>

#include "cli/command.hpp"
#include "jobs/mirroring.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class MirrorCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("DIR", "the folder to fill", folder_)
        .operands("SPEC", "releases; with none, the project's lock or request", specs_)
        .words(words_, {"library-path"})
        .locked(settings_);
  }

  int run(Session& session) const override {
    const auto folder = os::user_path(folder_);
    session.context.suggested_command = "cudaup mirror " + shell_word(folder_) + " ";
    const auto done = fill_mirror(folder, specs_, words_, settings_.locked, session.context);
    session.report({{"folder", os::display(folder)},
                    {"copied", done.copied},
                    {"copied_bytes", done.copied_bytes},
                    {"present", done.present}},
                   fmt::format("copied {} archives ({}); {} were there already\n", done.copied,
                               human_bytes(done.copied_bytes), done.present));
    return 0;
  }

 private:
  std::string folder_;
  Strings specs_;
  Words words_;
  Settings settings_;
};

}  // namespace

CommandEntry mirror_command() {
  return CommandEntry::of<MirrorCommand>("mirror", "copy releases into a folder that any static server can serve",
                                         "/srv/cuda 12.9 13.0 -c all --platforms amd64,arm64");
}

}  // namespace cudaup
