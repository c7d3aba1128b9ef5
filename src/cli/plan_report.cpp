#include "cli/plan_report.hpp"

#include <fmt/format.h>

#include "activate/activation.hpp"
#include "choose/reasons.hpp"
#include "cli/console.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

std::string where_it_runs(const GpuCode& target) {
  const auto direct = target.runs_on(false);
  auto by_jit = target.runs_on(true);
  std::erase_if(by_jit, [&](int number) { return contains(direct, number); });
  Strings ways;
  if (!direct.empty()) {
    ways.push_back(fmt::format("{} ({})", join(map_to(direct, dotted), ", "), target.architecture->generation));
  }
  if (!by_jit.empty()) {
    const bool has_no_end = target.architecture->suffix == 0;
    ways.push_back("by JIT " +
                   (has_no_end ? "from " + dotted(by_jit.front()) + " up" : join(map_to(by_jit, dotted), ", ")));
  }
  return "runs on " + join(ways, ", and ");
}

// The one that brings what the request wants of it.
Source source_of(const Component& component) {
  const auto* part = component.part_with(component.contents);
  return part != nullptr           ? part->source
         : component.parts.empty() ? whole(component.archive)
                                   : component.parts.back().source;
}

std::string source_name(const Component& component) {
  const auto source = source_of(component);
  return supplier_of(source).label(source);
}

std::string contents_note(const Contents& contents) {
  if (contents.static_libraries) {
    return contents.has_stubs() ? "static, and a link stub" : "with static";
  }
  return contents.has_stubs() ? "link-only" : "";
}

Json code_json(const GpuCode& target) {
  return {{"name", "sm_" + target.architecture->name},
          {"cubin", target.cubin},
          {"ptx", target.ptx},
          {"runs_on", map_to(target.runs_on(false), dotted)},
          {"runs_by_jit_on", map_to(target.runs_on(true), dotted)}};
}

}  // namespace

Json plan_json(const Choice& choice, Context& context) {
  const auto& plan = choice.plan;
  const auto& selection = plan.selection;
  const auto component_json = [&](const Component& component) {
    const auto source = source_of(component);
    const auto& archive = file_of(source);
    const auto if_known = [&](const Json& value) { return archive.path.empty() ? Json() : value; };
    Json json{{"name", component.name},
              {"version", component.version.empty() ? Json() : Json(component.version)},
              {"platform", component.platform},
              {"source", source_name(component)},
              {"contents", split(component.contents.text(), " ")},
              {"url", if_known(context.servers().shown_address(archive))},
              {"sha256", if_known(archive.sha256.hex())},
              {"size", if_known(archive.expected_size())}};
    if (const auto* environment = std::get_if<Environment>(&source)) {
      json.update({{"url", environment->site_packages}, {"sha256", nullptr}, {"size", 0}});
    }
    if (const auto why = reason_for(component, selection, choice.request); !why.empty()) {
      json["why"] = why;
    }
    return json;
  };
  Json json{{"release", selection.release.text()},
            {"platform", selection.platform},
            {"download_bytes", choice.download_size},
            {"warnings", plan.warnings},
            {"components", map_to(selection.components, component_json)},
            {"architectures", map_to(plan.code, code_json)},
            {"cudaarchs", cmake_list(plan.code)}};
  if (!plan.target.empty()) {
    json["target"] = plan.target;
  }
  if (plan.driver) {
    json["driver_support"] = support_name(*plan.driver);
  }
  return json;
}

Json toolkit_json(const UseInstalled& installed, Context& context) {
  Json json = plan_json(installed, context);
  json["prefix"] = os::display(installed.toolkit.root);
  json["include_dirs"] = include_dirs(installed.toolkit, installed.toolkit.platform());
  return json;
}

std::string plan_text(const Choice& choice) {
  const auto& plan = choice.plan;
  const auto& selection = plan.selection;
  auto text = fmt::format("CUDA {} for {}{}\n", selection.release.text(), selection.platform,
                          plan.target.empty() ? "" : ", and " + plan.target);
  std::vector<Strings> rows;
  for (const auto& component : selection.components) {
    const auto bytes = file_of(source_of(component)).size == 0 ? 0 : download_size(pieces_of(component));
    const auto size = bytes == 0 ? "" : fmt::format("{:>7}", human_bytes(bytes));
    Strings notes{component.platform == selection.platform ? "" : component.platform,
                  source_name(component) == "redist" ? "" : source_name(component), contents_note(component.contents)};
    std::erase(notes, "");
    rows.push_back(
        {component.name, component.version, size, join(notes, ", "), reason_for(component, selection, choice.request)});
  }

  text += table(rows, "  ");
  if (plan.is_complete() && choice.download_size > 0) {
    const bool is_installer =
        std::ranges::any_of(selection.components, [](const Component& c) { return c.archive.is_installer(); });
    text += fmt::format("download: {}{}{}\n", is_installer ? "about " : "", human_bytes(choice.download_size),
                        is_installer ? ", as this release comes only as one installer" : "");
  }
  rows = map_to(plan.code, [](const GpuCode& target) {
    return Strings{"sm_" + target.architecture->name,
                   target.cubin && target.ptx ? "cubin + PTX"
                   : target.cubin             ? "cubin"
                                              : "PTX",
                   where_it_runs(target)};
  });
  text += rows.empty() ? "" : "code:\n" + table(rows, "  ");
  if (plan.driver) {
    text += fmt::format("driver: {} {}\n", support_name(*plan.driver),
                        plan.driver == DriverSupport::full ? "support" : "compatibility");
  }
  return text;
}

Json decision_json(const Decision& decision, Context& context) {
  const auto* installed = std::get_if<UseInstalled>(&decision);
  Json json = installed != nullptr ? toolkit_json(*installed, context) : plan_json(choice_of(decision), context);
  if (const auto* install = std::get_if<Install>(&decision); install != nullptr && !install->root.empty()) {
    json["prefix"] = os::display(install->root);
  }
  json["installed"] = installed != nullptr;
  json["why"] = choice_of(decision).why;
  return json;
}

std::string decision_text(const Decision& decision) {
  const auto* installed = std::get_if<UseInstalled>(&decision);
  return plan_text(choice_of(decision)) +
         (installed != nullptr ? "already installed in " + os::display(installed->toolkit.root) + "\n" : "");
}

}  // namespace cudaup
