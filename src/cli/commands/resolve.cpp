#include <fmt/format.h>

#include "cli/plan_report.hpp"
#include "cli/toolkits.hpp"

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

int run_resolve(Session& session) {
  const auto asked = gather(session);
  Search result;
  if (asked.names_a_toolkit()) {
    result.plan = require_toolkit(session, asked, Purpose::look).plan;
  } else if (!(result.plan = locked_plan(session, asked))) {
    if (session.arguments.flag("upgrade")) {
      session.loader().distrust_listings();
    }
    result = resolve_asked(session, asked);
  }
  auto& plan = result.plan.value();
  if (!plan.is_complete() && !asked.names_a_toolkit()) {
    plan.warnings.emplace_back("offline with no manifest cached: this is from the built-in data, without archives");
  }
  warn_of(session, plan);
  Json json = plan_json(session, plan);
  auto text = plan_text(plan);
  if (session.arguments.flag("explain")) {
    json["passed_over"] = map_to(result.passed_over, [](const PassedOver& one) {
      return Json{{"release", one.release.text()}, {"reasons", one.reasons}};
    });
    text += explanation(result.passed_over);
  }
  session.report(json, text);
  return 0;
}

}  // namespace

Command resolve_command() {
  return {"resolve",
          "print the release and the archives that a request needs",
          spec_operand(),
          request_options({{"explain", "", "say why other releases were passed over"},
                           {"locked", "", "fail unless cudaup.lock fits"},
                           {"upgrade", "", "ignore the lock and the cached list of releases"}}),
          run_resolve,
          "--arch sm_121 --host-compiler gcc-13 --explain"};
}

}  // namespace cudaup
