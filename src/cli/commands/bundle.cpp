#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/plan_report.hpp"
#include "jobs/bundling.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class BundleCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_)
        .words(words_)
        .option("o,output", "FILE", "the file to write", output_)
        .prefix(settings_, "pack the toolkit in this folder")
        .locked(settings_);
  }

  int run(Session& session) const override {
    if (!output_) {
      throw Error(Fault::input, "bundle needs the name of the file to write", "add -o cuda.tar.zst");
    }
    const auto path = os::user_path(*output_);
    const auto [plan, digest] = make_bundle(words_, settings_, path, session.context);
    const auto size = fs::file_size(path);
    session.console.info(fmt::format("packed CUDA {} into {}: {}", plan.selection.release.text(), human_bytes(size),
                                     plan.selection.component_names()));
    Json json = plan_json({.plan = plan}, session.context);
    json.update({{"file", os::display(path)}, {"sha256", digest.hex()}, {"size", size}});
    session.report(json, fmt::format("{}  {}\n", digest.hex(), *output_));
    return 0;
  }

 private:
  Words words_;
  Settings settings_;
  std::optional<std::string> output_;
};

}  // namespace

CommandEntry bundle_command() {
  return CommandEntry::of<BundleCommand>("bundle", "pack a toolkit into one tar.zst that restores fast",
                                         "12.9 -c compiler,cublas -o cuda.tar.zst");
}

}  // namespace cudaup
