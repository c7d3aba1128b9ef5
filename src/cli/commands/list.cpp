#include <fmt/format.h>

#include "catalog/releases.hpp"
#include "choose/planning.hpp"
#include "cli/command.hpp"
#include "host/fetched_compilers.hpp"
#include "jobs/defaults.hpp"
#include "jobs/sbom.hpp"
#include "jobs/upkeep.hpp"
#include "os/filesystem.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

struct Listing {
  Json json;
  std::string text;
};

std::vector<Toolkit> toolkits_in_home(const Context& context) {
  return context.home ? installed_toolkits(*context.home, context.reporter) : std::vector<Toolkit>{};
}

Listing release_listing(const Request& request, Context& context) {
  const auto installed = toolkits_in_home(context);
  Json json = Json::array();
  std::vector<Strings> rows;
  for (const auto& release : available_releases(request, context)) {
    const bool is_installed =
        std::ranges::any_of(installed, [&](const Toolkit& toolkit) { return toolkit.selection.release == release; });
    const auto& driver = release_facts().at(release).driver.on(is_windows(request.platform)).text();
    json.push_back({{"release", release.text()}, {"driver", driver}, {"installed", is_installed}});
    rows.push_back({release.text(), "driver " + driver, is_installed ? "installed" : ""});
  }
  return {{{"releases", json}}, table(rows)};
}

Listing component_listing() {
  const auto shorten = [](const Strings& names) { return join(map_to(names, short_name), " "); };
  const auto& facts = component_facts();
  std::vector<Strings> rows;
  for (const auto& group : facts.groups) {
    rows.push_back({group.name, "group", shorten(group.members)});
  }
  for (const auto& component : facts.components) {
    if (std::ranges::none_of(rows, [&](const Strings& row) { return row[0] == short_name(component.name); })) {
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
  return {{{"components", map_to(rows, as_json)}}, table(rows)};
}

Listing toolkit_listing(const std::vector<Toolkit>& toolkits, const ActiveToolkit& active) {
  const auto component_json = [](const Component& c) {
    return Json{{"name", c.name}, {"version", c.version}, {"contents", split(c.contents.text(), " ")}};
  };
  Json json = Json::array();
  std::string text;
  for (const auto& toolkit : toolkits) {
    const auto root = os::display(toolkit.root);
    const bool is_active = root == active.root;
    const auto stubs = toolkit.selection.stubbed_libraries();
    json.push_back({{"name", toolkit.name},
                    {"release", toolkit.selection.release.text()},
                    {"platform", toolkit.selection.platform},
                    {"prefix", root},
                    {"size", toolkit.is_adopted ? Json() : Json(toolkit.size)},
                    {"components", map_to(toolkit.selection.components, component_json)},
                    {"owner", owner_json(toolkit.owner)},
                    {"stubs", stubs},
                    {"adopted", toolkit.is_adopted},
                    {"site", toolkit.in_site_home},
                    {"active", is_active},
                    {"active_because", is_active ? Json(active.why) : Json()}});
    text += table({{is_active ? "*" : " ", toolkit.name, toolkit.is_adopted ? "" : human_bytes(toolkit.size), root}});
    text += toolkit.is_adopted ? "" : table({{toolkit.selection.component_names()}}, "     ");
    text += stubs.empty() ? "" : table({{"only link stubs: " + join(stubs, " ")}}, "     ");
    text += toolkit.is_adopted ? "" : table({{"for " + owner_text(toolkit.owner)}}, "     ");
    text += is_active ? table({{"active because of " + active.why}}, "     ") : "";
  }
  return {{{"toolkits", json}}, text};
}

void add_compilers(const std::vector<HostCompiler>& compilers, Listing& listing) {
  listing.json["compilers"] = Json::array();
  for (const auto& compiler : compilers) {
    listing.json["compilers"].push_back({{"name", compiler.word()}, {"path", os::display(compiler.path)}});
    listing.text += table({{" ", compiler.word(), "host compiler", os::display(folder_of_fetched(compiler))}});
  }
}

class ListCommand : public Command {
 public:
  void declare(Syntax& syntax) override {
    syntax.spec(words_, "only these releases")
        .flag("available", "show the releases that can be installed", available_)
        .word(words_, "platform")
        .flag("components", "show the names that -c takes", components_)
        .prefix(settings_, "show the toolkit in this folder")
        .option("format", "NAME", "text, json, or cyclonedx for one toolkit's bill of materials", format_)
        .excludes("available", {"components", "prefix"})
        .excludes("components", {"prefix", "platform"});
  }

  int run(Session& session) const override {
    auto& context = session.context;
    const auto format = lower(format_.value_or(session.global.json ? "json" : "text"));
    if (format == "cyclonedx" && !available_ && !components_) {
      const auto user = read_request(words_, settings_, Purpose::activate, context);
      session.console.print_json(cyclonedx(provide(user, settings_, Purpose::activate, context).toolkit));
      return 0;
    }
    if (format != "text" && format != "json") {
      throw Error(Fault::input, "there is no format " + quote(format) + " for this list",
                  "the formats are text, json and, for a toolkit, cyclonedx");
    }
    const auto [json, text] = listing(context);
    session.console.print(format == "json" ? pretty(json) : text);
    return 0;
  }

 private:
  Listing listing(Context& context) const {
    if (components_) {
      return component_listing();
    }
    const auto user = read_request(words_, Rank::flags, context);
    if (available_) {
      return release_listing(user.request, context);
    }
    auto toolkits = settings_.prefix ? std::vector{toolkit_at(*settings_.prefix)} : toolkits_in_home(context);
    if (settings_.prefix) {
      toolkits.front().owner = Prefix{*settings_.prefix};
    }
    std::erase_if(toolkits, [&](const Toolkit& toolkit) {
      const auto& selection = toolkit.selection;
      return !is_meant(user.request.cuda, toolkit.name, selection.release) ||
             (user.names(WordId::platform) && selection.platform != user.request.platform);
    });
    if (toolkits.empty()) {
      context.reporter.info(words_.empty() ? "no toolkit is installed; start with `cudaup install`"
                                           : "no such toolkit is installed");
    }
    const auto active = settings_.prefix ? ActiveToolkit{} : active_toolkit(context);
    const auto is_active = [&](const Toolkit& toolkit) { return os::display(toolkit.root) == active.root; };
    if (words_.empty() && !active.root.empty() && std::ranges::none_of(toolkits, is_active)) {
      context.reporter.info(fmt::format("the toolkit in {} is active because of {}", active.root, active.why));
    }
    auto result = toolkit_listing(toolkits, active);
    if (words_.empty() && !settings_.prefix && context.home) {
      add_compilers(fetched_compilers(*context.home), result);
    }
    return result;
  }

  Words words_;
  Settings settings_;
  bool available_ = false;
  bool components_ = false;
  std::optional<std::string> format_;
};

}  // namespace

CommandEntry list_command() {
  return CommandEntry::of<ListCommand>("list", "show the installed toolkits, and which is active", "--available 12");
}

}  // namespace cudaup
