#include "request/infer/inspect_python.hpp"

#include <fmt/format.h>

#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "request/infer/inspect.hpp"
#include "request/infer/planned_packages.hpp"
#include "request/infer/python_packages.hpp"

namespace cudaup {
namespace {

Error has_no_framework(const std::string& typed, const std::string& place, const FrameworkFacts::Row* chosen) {
  return says_nothing(typed, fmt::format("{} has no CUDA build of {}", place,
                                         chosen != nullptr ? chosen->title : join(frameworks_looked_for(), ", ")));
}

// As uv looks for it.
std::optional<PythonPlaces> nearest_projects_python(const os::Environment& environment) {
  std::error_code gone;
  for (auto folder = fs::current_path(gone); folder.has_relative_path(); folder = folder.parent_path()) {
    if (auto places = python_of_project(folder, environment);
        places || os::status(folder / "pyproject.toml") || os::status(folder / ".git")) {
      return places;
    }
  }
  return std::nullopt;
}

VersionRange preferred_series(const Inference& inference) {
  const auto& preferred = inference.claims.front().preferred;
  const auto* exact = preferred.single();
  return exact != nullptr && exact->size() > 2 ? VersionRange::parse(exact->series()) : preferred;
}

bool agree(const Inference& one, const Inference& other) {
  return overlap(preferred_series(one), preferred_series(other));
}

// The Python on PATH goes first. A project's own is taken where that one has nothing for CUDA and none is activated.
Inference inspect_active_python(const std::string& typed, const FrameworkFacts::Row* chosen, const Intent& intent,
                                const os::Environment& environment) {
  const auto active = active_python(environment);
  auto found = active ? read_python_packages(*active, chosen, intent) : Inference();
  const auto own = environment.contains("VIRTUAL_ENV") ? std::nullopt : nearest_projects_python(environment);
  auto in_own = own && (!active || own->own_site_packages != active->own_site_packages)
                    ? read_python_packages(*own, chosen, intent)
                    : Inference();
  if (found.claims.empty() && in_own.claims.empty()) {
    throw active ? has_no_framework(typed, os::display(active->root), chosen)
                 : says_nothing(typed, "VIRTUAL_ENV and CONDA_PREFIX are not set, and there is no python on PATH");
  }
  if (found.claims.empty()) {
    return in_own;
  }
  if (own && !in_own.claims.empty() && !agree(found, in_own)) {
    found.notes.push_back(
        fmt::format("this toolkit is for the Python on PATH; in {0}, {1}: for that one, write --for {0}",
                    shell_word(os::display(own->root)), in_own.claims.front().why));
  }
  return found;
}

// Until its environment exists, a toolkit belongs to the folder that asks for it.
Inference planned_in(const Path& folder, Dependencies dependencies, const FrameworkFacts::Row* chosen,
                     const Intent& intent) {
  auto inference = read_planned_packages(std::move(dependencies), chosen, intent);
  inference.python_folder = inference.claims.empty() ? "" : os::display(folder);
  return inference;
}

Inference require_claim(Inference planned, const std::string& typed, const FrameworkFacts::Row* chosen) {
  if (planned.claims.empty()) {
    throw planned.notes.empty() ? has_no_framework(typed, "what it asks for", chosen)
                                : says_nothing(typed, join(planned.notes, "; "));
  }
  return planned;
}

bool is_pinned(const PythonPackage& package) {
  return package.versions.single() != nullptr || package.cuda ||
         (package.name + join(package.extras, " ")).find("cuda") != std::string::npos;
}

// Its environment, unless its pins have left that behind: then it is about to change.
Inference python_side_of(const Path& folder, Dependencies dependencies, const Intent& intent,
                         const os::Environment& environment) {
  const bool has_pins = std::ranges::any_of(dependencies.packages, is_pinned);
  const bool names_a_framework =
      !dependencies.packages.empty() || read_metadata(folder / "setup.py").find("torch") != std::string::npos;
  auto places = python_of_project(folder, environment);
  if (!places && names_a_framework && (environment.contains("VIRTUAL_ENV") || environment.contains("CONDA_PREFIX"))) {
    places = active_python(environment);
  }
  auto installed = places ? read_python_packages(*places, nullptr, intent) : Inference();
  // Of a lock's several builds, the one that is installed is meant.
  auto wanted = intent;
  if (!installed.claims.empty() && intent.releases.is_open()) {
    wanted.releases = preferred_series(installed);
  }
  auto planned = planned_in(folder, std::move(dependencies), nullptr, wanted);
  if (!places || installed.claims.empty()) {
    return planned;
  }
  if (planned.claims.empty() || !has_pins || agree(planned, installed)) {
    return installed;
  }
  planned.notes.push_back(
      fmt::format("{} is not used, as there {}", os::display(places->root), installed.claims.front().why));
  return planned;
}

}  // namespace

std::optional<Inference> inspect_python(const std::string& typed, const Intent& intent,
                                        const os::Environment& environment) {
  std::error_code absent;
  const auto colon = typed.rfind(':');
  const bool has_choice =
      colon != std::string::npos && colon > 1 && !fs::exists(os::user_path(typed), absent) && !contains(typed, '@');
  const auto* chosen = has_choice ? framework_facts().named(typed.substr(colon + 1)) : nullptr;
  const auto name = chosen != nullptr ? typed.substr(0, colon) : typed;
  if (chosen == nullptr && typed.starts_with("python:")) {
    const auto names = map_to(framework_facts().frameworks, [](const auto& row) { return row.name; });
    throw Error(Fault::input, quote(typed.substr(colon + 1)) + " is not a framework that cudaup knows",
                "write one of " + join(names, ", "));
  }
  if (name == "python") {
    return inspect_active_python(typed, chosen, intent, environment);
  }
  const auto path = os::user_path(name);
  if (!fs::exists(path, absent)) {
    auto package = name.find_first_of("=<>[@") != std::string::npos
                       ? PythonPackage::parse(name, PythonPackage::Manager::pip)
                       : std::nullopt;
    if (!package) {
      return std::nullopt;
    }
    package->where = "--for";
    return require_claim(planned_in(fs::current_path(), {{*package}}, chosen, intent), typed, chosen);
  }
  if (fs::is_regular_file(path, absent) && is_dependency_file(path)) {
    auto dependencies = read_dependency_file(path, name);
    // Any text file may be a list of requirements.
    if (dependencies.packages.empty() && dependencies.unread.empty() && path.extension() == ".txt" &&
        !matches_glob(lower(name), "*requirements*")) {
      return std::nullopt;
    }
    return require_claim(planned_in(path.parent_path(), std::move(dependencies), chosen, intent), typed, chosen);
  }
  const auto places = python_at(path, environment);
  auto found = places ? std::optional(read_python_packages(*places, chosen, intent)) : std::nullopt;
  if (places && found && found->claims.empty()) {
    throw has_no_framework(typed, os::display(places->root), chosen);
  }
  return found;
}

void add_python_side(const Path& folder, const std::string& typed, const Intent& intent,
                     const os::Environment& environment, Inference& sources) {
  auto dependencies = read_dependency_files_in(folder, typed);
  append(sources.notes, std::exchange(dependencies.unread, {}));
  const bool has_pins = std::ranges::any_of(dependencies.packages, is_pinned);
  const bool builds_a_package = os::status(folder / "setup.py") || os::status(folder / "pyproject.toml");
  const bool is_all_python = sources.needs.empty() || (builds_a_package && !os::status(folder / "CMakeLists.txt"));
  Inference found;
  try {
    found = python_side_of(folder, std::move(dependencies), intent, environment);
  } catch (const Error& error) {
    if (is_all_python || error.fault != Fault::unsatisfiable) {
      throw;
    }
    sources.notes.push_back("its Python packages do not decide the release, as " + join(error.causes, ", and "));
  }
  const bool is_certain = has_pins || !found.frameworks.empty();
  if (is_all_python || (builds_a_package && is_certain)) {
    found.add(std::move(sources));
    sources = std::move(found);
  } else if (is_certain) {
    // Python only comes with this project, so what it asks for ranks releases and refuses none.
    append(sources.notes, found.notes);
    if (!found.claims.empty()) {
      sources.bounds.push_back({preferred_series(found), found.claims.front().why});
    }
  }
}

}  // namespace cudaup
