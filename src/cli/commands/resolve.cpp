#include "choose/planning.hpp"
#include "cli/command.hpp"
#include "cli/plan_report.hpp"

namespace cudaup {
namespace {

// Neighbours with the same reasons share a line.
std::string explanation(const std::vector<PassedOver>& passed_over) {
  std::vector<Strings> rows;
  for (auto first = passed_over.begin(); first != passed_over.end();) {
    const auto end =
        std::find_if(first, passed_over.end(), [&](const PassedOver& one) { return one.reasons != first->reasons; });
    rows.push_back(
        {first->release.text() + (end - first > 1 ? " to " + end[-1].release.text() : ""), join(first->reasons, "; ")});
    first = end;
  }
  return rows.empty() ? "no release was passed over\n" : "passed over:\n" + table(rows, "  ");
}

class ResolveCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_)
        .words(words_)
        .flag("explain", "say why this release, and not another", explain_)
        .prefix(settings_, "plan a standalone toolkit in this folder")
        .locked(settings_)
        .upgrade(settings_);
  }

  int run(Session& session) const override {
    auto& context = session.context;
    context.suggested_command = "cudaup resolve ";
    auto decision =
        decide(read_request(words_, settings_, Purpose::install, context), settings_, Purpose::install, context);
    auto* install = std::get_if<Install>(&decision);
    if (install != nullptr && !install->plan.is_complete()) {
      install->plan.warnings.emplace_back(
          "offline with no manifest cached: this is from the built-in data, without archives");
    }
    warn_of(choice_of(decision).plan, session.console);
    Json json = decision_json(decision, context);
    auto text = decision_text(decision);
    if (explain_) {
      const auto passed_over = install != nullptr ? install->passed_over : std::vector<PassedOver>{};
      json["passed_over"] = map_to(passed_over, [](const PassedOver& one) {
        return Json{{"release", one.release.text()}, {"reasons", one.reasons}};
      });
      text += table({{"chosen as " + choice_of(decision).why}}) + explanation(passed_over);
    }
    session.report(json, text);
    return 0;
  }

 private:
  Words words_;
  Settings settings_;
  bool explain_ = false;
};

}  // namespace

CommandEntry resolve_command() {
  return CommandEntry::of<ResolveCommand>("resolve", "print the release and the archives that `install` would take",
                                          "--arch sm_121 --host-compiler gcc-13 --explain");
}

}  // namespace cudaup
