#include "toolkit/owner.hpp"

#include <fmt/format.h>

#include "base/overloaded.hpp"
#include "resolve/spec.hpp"

namespace cudaup {
namespace {

// Format 2 recorded who vouched for the archives, and a folder.
Owner owner_from_standing(const Json& standing, const Selection& selection, const std::string& tree_name) {
  const auto& voucher = member(standing, "vouched_by");
  const auto folder = standing.is_null() ? "" : standing.at("folder").get<std::string>();
  const bool has_stubs = !selection.stubbed_libraries().empty();
  if (voucher == "bundle") {
    return RestoredBundle{folder};
  }
  if (voucher == "lock") {
    return LockedProject{folder, has_stubs};
  }
  if (!folder.empty()) {
    return selection.uses_an_environment() ? Owner(PythonEnvironment{folder}) : Workspace{folder, has_stubs};
  }
  return voucher.is_null() && is_keyed_name(tree_name) ? Owner(Unrecorded{}) : Everyone{};
}

std::string for_link_only(bool link_only) {
  return link_only ? ", for link-only requests" : "";
}

}  // namespace

bool serves_any_folder(const Owner& owner) {
  return std::holds_alternative<Everyone>(owner) || std::holds_alternative<LinkOnly>(owner) ||
         owner == Owner(RestoredBundle{});
}

std::string owner_text(const Owner& owner) {
  return std::visit(
      Overloaded{[](const Everyone&) -> std::string { return "everyone"; },
                 [](const LinkOnly&) -> std::string { return "link-only requests"; },
                 [](const LockedProject& project) {
                   return (project.folder.empty() ? "projects whose lock names it"
                                                  : "the locked project in " + project.folder) +
                          for_link_only(project.link_only);
                 },
                 [](const PythonEnvironment& python) {
                   return fmt::format("the Python environment in {}{}{}{}", python.folder,
                                      python.locked_project.empty() ? "" : ", under the lock in ",
                                      python.locked_project, for_link_only(python.link_only));
                 },
                 [](const Workspace& job) { return "the CI workspace " + job.folder + for_link_only(job.link_only); },
                 [](const RestoredBundle& bundle) {
                   return (bundle.folder.empty() ? "everyone" : "the project in " + bundle.folder) + ", from a bundle";
                 },
                 [](const Prefix&) -> std::string { return "commands that name it with --prefix"; },
                 [](const Unrecorded&) -> std::string { return "requests that resolve to its archives"; }},
      owner);
}

Json owner_json(const Owner& owner) {
  return std::visit(
      Overloaded{[](const Everyone&) {
                   return Json{{"kind", "everyone"}};
                 },
                 [](const LinkOnly&) {
                   return Json{{"kind", "link-only"}};
                 },
                 [](const LockedProject& project) {
                   return Json{{"kind", "project"}, {"folder", project.folder}, {"link_only", project.link_only}};
                 },
                 [](const PythonEnvironment& python) {
                   return Json{{"kind", "python"},
                               {"folder", python.folder},
                               {"frameworks", python.frameworks},
                               {"locked_project", python.locked_project},
                               {"link_only", python.link_only}};
                 },
                 [](const Workspace& job) {
                   return Json{{"kind", "workspace"}, {"folder", job.folder}, {"link_only", job.link_only}};
                 },
                 [](const RestoredBundle& bundle) {
                   return Json{{"kind", "bundle"}, {"folder", bundle.folder}};
                 },
                 [](const Prefix&) {
                   return Json{{"kind", "prefix"}};
                 },
                 [](const Unrecorded&) {
                   return Json{{"kind", "unrecorded"}};
                 }},
      owner);
}

Owner read_owner(const Json& receipt, const Selection& selection, const std::string& tree_name) {
  if (!receipt.contains("owner")) {
    return owner_from_standing(member(receipt, "standing"), selection, tree_name);
  }
  const auto& json = receipt.at("owner");
  const auto folder = json.value("folder", "");
  const bool link_only = json.value("link_only", false);
  const std::map<std::string, Owner> kinds{{"everyone", Everyone{}},
                                           {"link-only", LinkOnly{}},
                                           {"project", LockedProject{folder, link_only}},
                                           {"python", PythonEnvironment{folder, json.value("frameworks", Strings{}),
                                                                        json.value("locked_project", ""), link_only}},
                                           {"workspace", Workspace{folder, link_only}},
                                           {"bundle", RestoredBundle{folder}},
                                           {"unrecorded", Unrecorded{}}};
  const auto kind = kinds.find(json.at("kind").get<std::string>());
  if (kind == kinds.end()) {
    throw Error(Fault::input, quote(compact(json)) + " is no owner of a toolkit");
  }
  return kind->second;
}

}  // namespace cudaup
