#include "cli/command.hpp"
#include "jobs/activating.hpp"
#include "jobs/install.hpp"
#include "jobs/stable_links.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class WhichCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operands("TOOL", "such as nvcc, optionally after a version; the default is the toolkit's folder", operands_)
        .words(words_)
        .flag("stable", "print a path that follows patch releases", stable_)
        .prefix(settings_, "use the toolkit in this folder")
        .locked(settings_);
  }

  int run(Session& session) const override {
    auto words = words_;
    auto operands = operands_;
    if (operands.size() == 2 || (operands.size() == 1 && reads_as_spec(operands.front()))) {
      words["cuda"] = operands.front();
      operands.erase(operands.begin());
    }
    if (operands.size() > 1) {
      throw Error(Fault::input, "which takes at most a version and one tool", "for example: cudaup which 12.9 nvcc");
    }
    auto& context = session.context;
    const auto toolkit =
        provide(read_request(words, settings_, Purpose::activate, context), settings_, Purpose::activate, context)
            .toolkit;
    const auto root = stable_ ? stable_link_to(toolkit, context) : toolkit.root;
    const auto path = os::display(operands.empty() ? root : root / program_in_toolkit(toolkit, operands.front()));
    session.report({{"path", path}, {"release", toolkit.selection.release.text()}}, path + "\n");
    return 0;
  }

 private:
  static bool reads_as_spec(const std::string& text) {
    try {
      parse_spec(text);
      return true;
    } catch (const Error&) {
      return starts_with_digit(text);
    }
  }

  Strings operands_;
  Words words_;
  Settings settings_;
  bool stable_ = false;
};

}  // namespace

CommandEntry which_command() {
  return CommandEntry::of<WhichCommand>("which", "print the path of the current toolkit, or of one of its tools",
                                        "--stable nvcc");
}

}  // namespace cudaup
