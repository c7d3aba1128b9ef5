#include "ship/deploy.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/load_text.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class DeployCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("PROGRAM", "a program, a library or a folder of them", program_)
        .spec(words_, "the version to take the libraries from, where it is not the one that `run --for` would use")
        .option("to", "DIR", "copy the libraries into this folder, not beside the program", folder_)
        .word(words_, "components")
        .word(words_, "source")
        .prefix(settings_, "take the libraries from the toolkit in this folder")
        .locked(settings_);
  }

  int run(Session& session) const override {
    const auto [folder, release, files, report] = deploy(program_, folder_, words_, settings_, session.context);
    const auto file_json = [](const Deployment::File& one) {
      return Json{{"path", one.path}, {"size", one.size}, {"copied", one.is_new}};
    };
    const auto row = [](const Deployment::File& one) {
      return Strings{one.path, fmt::format("{:>7}", human_bytes(one.size)), one.is_new ? "" : "was there"};
    };
    Json json = report.to_json();
    json.update({{"folder", os::display(folder)},
                 {"release", release ? Json(release->text()) : Json()},
                 {"files", map_to(files, file_json)}});
    const auto heading = release ? fmt::format("CUDA {} in {}:\n", release->text(), os::display(folder))
                                 : "it needs none of CUDA's shared libraries; name any that it opens itself with -c\n";
    session.report(json, heading + table(map_to(files, row), "  ") + remedies_text(report));
    for (const auto& problem : report.problems) {
      session.console.warn(problem.message);
    }
    return 0;
  }

 private:
  std::string program_;
  std::optional<Path> folder_;
  Words words_;
  Settings settings_;
};

}  // namespace

CommandEntry deploy_command() {
  return CommandEntry::of<DeployCommand>("deploy", "copy the libraries that a program loads beside it",
                                         "dist/bin/app --to dist/lib");
}

}  // namespace cudaup
