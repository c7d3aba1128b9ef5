#include <fmt/format.h>

#include "app/upkeep.hpp"
#include "cli/command.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

class VerifyCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.operand("SPEC", "only these toolkits", spec_)
        .flag("repair", "restore what is damaged, in the store too", repair_)
        .option("prefix", "DIR", "check the standalone tree there", prefix_);
  }

  int run(Session& session) const override {
    if (spec_ && prefix_) {
      throw Error(Fault::input, "name either toolkits or a --prefix to check", "for example: cudaup verify 12.8.1");
    }
    Json results = Json::array();
    std::string text;
    std::size_t damaged = 0;
    for (const auto& toolkit : prefix_ ? std::vector{toolkit_at(*prefix_)} : own_toolkits(spec_, session.context)) {
      const auto damage =
          repair_ ? session.context.installer().repair(toolkit, prefix_.has_value()) : find_damage(toolkit);
      damaged += repair_ ? 0 : damage.size();
      const auto files = map_to(damage, [](const Damage& one) {
        return Json{{"path", one.file.path}, {"problem", one.problem}};
      });
      results.push_back(
          {{"name", toolkit.name}, {"prefix", os::display(toolkit.root)}, {"damaged", files}, {"repaired", repair_}});
      const auto* if_damaged = repair_ ? "repaired" : "damaged";
      text += fmt::format("{}: {}\n", toolkit.name, damage.empty() ? "intact" : if_damaged);
      text += table(map_to(damage, [](const Damage& one) { return Strings{one.problem, one.file.path}; }), "  ");
    }
    if (results.empty()) {
      session.console.info("no toolkit is installed, so there is nothing to check");
    }
    if (damaged == 0) {
      session.report({{"toolkits", results}}, text);
      return 0;
    }
    const Error error(Fault::integrity,
                      fmt::format("{} {} as installed", damaged, damaged == 1 ? "file is not" : "files are not"),
                      "restore them by adding --repair");
    session.report({{"toolkits", results}, {"error", error_json(error)}}, text);
    session.console.show(error);
    return static_cast<int>(error.fault);
  }

 private:
  std::optional<std::string> spec_;
  bool repair_ = false;
  std::optional<Path> prefix_;
};

}  // namespace

CommandEntry verify_command() {
  return CommandEntry::of<VerifyCommand>("verify", "check every installed file against its checksum", "12.9 --repair");
}

}  // namespace cudaup
