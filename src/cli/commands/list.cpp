#include <fmt/format.h>

#include "activate/switching.hpp"
#include "catalog/releases.hpp"
#include "cli/plan_report.hpp"
#include "cli/sbom.hpp"
#include "cli/toolkits.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

int list_available(Session& session) {
  const auto asked = gather(session, {.project = false, .default_toolkit = false});
  auto request = asked.request;
  request.cuda =
      request.cuda.is_open() ? request.cuda : VersionRange::parse(request.cuda.text() + ",>=0");  // Never exact.
  session.loader().load({{toolkit_product, ""}});
  CatalogView catalog(session.loader().catalog());
  const auto installed = session.installed();
  Json json = Json::array();
  std::vector<Strings> rows;
  for (const auto& release : candidate_releases(request, catalog)) {
    if (const auto* platform = platform_at(request.platform, release)) {
      const bool is_installed =
          any(installed, [&](const Toolkit& toolkit) { return toolkit.selection.release == release; });
      const auto& driver = release_facts().at(release).driver.on(platform->is_windows()).text();
      json.push_back({{"release", release.text()}, {"driver", driver}, {"installed", is_installed}});
      rows.push_back({release.text(), "driver " + driver, is_installed ? "installed" : ""});
    }
  }
  session.report({{"releases", json}}, table(rows));
  return 0;
}

int list_components(Session& session) {
  const auto shorten = [](const Strings& names) { return join(map_to(names, short_name), " "); };
  const auto& facts = component_facts();
  std::vector<Strings> rows;
  for (const auto& group : facts.groups) {
    rows.push_back({group.name, "group", shorten(group.members)});
  }
  for (const auto& component : facts.components) {
    if (!any(rows, [&](const Strings& row) { return row[0] == short_name(component.name); })) {
      rows.push_back({short_name(component.name), "toolkit", join(component.aliases, " ")});
    }
  }
  for (const auto& library : libraries()) {
    const auto others =
        fmt::format("{} {} {}", join(library.aliases, " "), join(library.aliases_without_libraries, " "),
                    shorten({library.components.begin() + 1, library.components.end()}));
    rows.push_back(
        {library.product + (library.only_when_pinned ? "@VERSION" : ""), "library", join(split(others, " "), " ")});
  }
  const auto as_json = [](const Strings& row) {
    return Json{{"name", row[0]}, {"kind", row[1]}, {"also", split(row[2], " ")}};
  };
  session.report({{"components", map_to(rows, as_json)}}, table(rows));
  return 0;
}

// The root of the toolkit that a command without a version would use here, and why.
std::pair<std::string, std::string> active_toolkit(Session& session) {
  try {
    const auto asked = gather(session);
    const auto found = asked.words.empty() && !asked.lock ? std::nullopt : find_toolkit(session, asked, Purpose::look);
    const auto root = found ? os::display(found->toolkit.root) : "";
    if (const auto in_shell = active_root(os::environment()); !in_shell.empty() && in_shell != root) {
      return {in_shell, "this shell's environment"};
    }
    if (!asked.why.empty() || !asked.project) {
      return {root, asked.why};
    }
    return {root,
            os::display(asked.lock_is_current() ? asked.project->folder / lock_file : asked.project->cuda_source)};
  } catch (const Error& error) {
    session.console.warn(error.summary());
    return {};
  }
}

std::vector<Toolkit> listed_toolkits(Session& session) {
  if (session.prefix()) {
    return {require_toolkit(session, asked_with(session, {}), Purpose::look).toolkit};
  }
  auto toolkits = session.installed();
  for (const auto& spec : std::exchange(session.arguments.operands, {})) {
    std::erase_if(toolkits, [&](const Toolkit& toolkit) { return !is_meant(spec, toolkit.name); });
  }
  return toolkits;
}

int list_installed(Session& session) {
  const bool is_narrowed = !session.arguments.operands.empty();
  const auto toolkits = listed_toolkits(session);
  const auto [active, why] = session.prefix() ? std::pair<std::string, std::string>{} : active_toolkit(session);
  Json json = Json::array();
  std::string text;
  for (const auto& toolkit : toolkits) {
    const auto root = os::display(toolkit.root);
    const auto names = map_to(toolkit.selection.components, [](const Component& c) {
      return Json{{"name", c.name}, {"version", c.version}};
    });
    json.push_back({{"name", toolkit.name},
                    {"release", toolkit.selection.release.text()},
                    {"platform", toolkit.selection.platform},
                    {"prefix", root},
                    {"size", toolkit.is_adopted ? Json() : Json(toolkit.size)},
                    {"components", names},
                    {"adopted", toolkit.is_adopted},
                    {"active", root == active},
                    {"active_because", root == active ? Json(why) : Json()}});
    text +=
        table({{root == active ? "*" : " ", toolkit.name, toolkit.is_adopted ? "" : human_bytes(toolkit.size), root}});
    text += toolkit.is_adopted ? "" : table({{component_names(toolkit.selection)}}, "     ");
    text += root == active ? table({{"active because of " + why}}, "     ") : "";
  }
  if (toolkits.empty()) {
    session.console.info(is_narrowed ? "no such toolkit is installed"
                                     : "no toolkit is installed; start with `cudaup install`");
  }
  if (!is_narrowed && !active.empty() && !any(json, [](const Json& row) { return row.at("active") == true; })) {
    session.console.info(fmt::format("the toolkit in {} is active because of {}", active, why));
  }
  session.report({{"toolkits", json}}, text);
  return 0;
}

int run_list(Session& session) {
  const auto format = lower(session.arguments.value("format").value_or("text"));
  if (format == "cyclonedx") {
    const auto asked = gather_for_use(session);
    session.console.print_json(cyclonedx(require_toolkit(session, asked, Purpose::look).toolkit));
    return 0;
  }
  if (format == "json") {
    session.arguments.options["json"] = {"true"};
  } else if (format != "text") {
    throw Error(Fault::input, "there is no format " + quote(format), "the formats are text, json and cyclonedx");
  }
  if (session.arguments.flag("components")) {
    return list_components(session);
  }
  return session.arguments.flag("available") ? list_available(session) : list_installed(session);
}

}  // namespace

Command list_command() {
  return {"list",
          "show the installed toolkits, and which is active",
          {"SPEC", "only these releases", 0, 1},
          {{"available", "", "show the releases that can be installed"},
           {"platform", "NAME", "with --available: for this platform"},
           {"components", "", "show the names that -c takes"},
           {"prefix", "DIR", "show the standalone tree there"},
           {"format", "NAME", "text, json, or cyclonedx for one toolkit's bill of materials"}},
          run_list,
          "--available 12"};
}

}  // namespace cudaup
