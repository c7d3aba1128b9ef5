#include <fmt/format.h>

#include "cli/toolkits.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

// Read directly, so that a damaged receipt is an error here and not a warning.
std::vector<Toolkit> toolkits_to_check(Session& session) {
  if (session.prefix()) {
    return {require_toolkit(session, asked_with(session, {}), Purpose::look).toolkit};
  }
  const auto& home = require_home(session.home);
  const auto& specs = session.arguments.operands;
  std::vector<Toolkit> toolkits;
  for (const auto& name : os::list_folder(home.toolkits())) {
    if (auto toolkit =
            specs.empty() || is_meant(specs.front(), name) ? Toolkit::open(home.toolkits() / name) : std::nullopt) {
      toolkits.push_back(std::move(*toolkit));
    }
  }
  if (toolkits.empty() && !specs.empty()) {
    throw Error(Fault::unsatisfiable, "cudaup installed no toolkit that matches " + quote(specs.front()),
                "`cudaup list` shows them");
  }
  return toolkits;
}

int run_verify(Session& session) {
  const bool repairs = session.arguments.flag("repair");
  Json results = Json::array();
  std::string text;
  std::size_t damaged = 0;
  for (const auto& toolkit : toolkits_to_check(session)) {
    const auto damage =
        repairs ? session.installer().repair(toolkit, session.prefix().has_value()) : find_damage(toolkit);
    damaged += repairs ? 0 : damage.size();
    const auto files = map_to(damage, [](const Damage& one) {
      return Json{{"path", one.file.path}, {"problem", one.problem}};
    });
    results.push_back(
        {{"name", toolkit.name}, {"prefix", os::display(toolkit.root)}, {"damaged", files}, {"repaired", repairs}});
    text += fmt::format("{}: {}\n", toolkit.name, damage.empty() ? "intact" : repairs ? "repaired" : "damaged");
    text += table(map_to(damage, [](const Damage& one) { return Strings{one.problem, one.file.path}; }), "  ");
  }
  if (results.empty()) {
    session.console.info("no toolkit is installed, so there is nothing to check");
  }
  Json json{{"toolkits", results}};
  const Error error(Fault::integrity,
                    fmt::format("{} {} as installed", damaged, damaged == 1 ? "file is not" : "files are not"),
                    "restore them by adding --repair");
  if (damaged > 0) {
    json["error"] = error_json(error);
  }
  session.report(json, text);
  if (damaged > 0) {
    session.console.show(error);
  }
  return damaged > 0 ? static_cast<int>(error.fault) : 0;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "check every installed file against its checksum",
          {"SPEC", "only these toolkits", 0, 1},
          {{"repair", "", "restore what is damaged, in the store too"},
           {"prefix", "DIR", "check the standalone tree there"}},
          run_verify,
          "12.9 --repair"};
}

}  // namespace cudaup
