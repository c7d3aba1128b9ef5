#include "ship/requirements.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/frameworks.hpp"
#include "catalog/releases.hpp"
#include "catalog/wheel_page.hpp"
#include "request/infer/markers.hpp"
#include "request/infer/python_package.hpp"
#include "resolve/component_list.hpp"

namespace cudaup {
namespace {

Requirement read_requirement(std::string_view text) {
  try {
    if (const auto package = PythonPackage::parse(text, PythonPackage::Manager::pip)) {
      return {printable(text), package->name, package->extras, package->versions};
    }
  } catch (const Error&) {
    // Its version is not known, and it is required all the same.
  }
  return {printable(text), folded_project(text.substr(0, text.find_first_of("[(<>=!~@ ")))};
}

std::vector<const WheelFacts::Row*> all_wheels() {
  const auto address = [](const WheelFacts::Row& row) { return &row; };
  auto rows = map_to(wheel_facts().libraries, address);
  append(rows, map_to(wheel_facts().other_projects, address));
  return rows;
}

bool allows_major(const VersionRange& versions, std::uint32_t major) {
  const auto first = Version::parse(std::to_string(major));
  return versions.holds(first) || versions.holds(first.newest()) ||
         (versions.anchor()[0] == major && versions.holds(versions.anchor())) ||
         versions.holds(Version::parse(fmt::format("{}.{}", major, versions.anchor()[1] + 1)));
}

// tensorrt-cu12 requires tensorrt-cu12-libs, of its own version.
bool is_name_of(const std::string& project, const Requirement& requirement) {
  return requirement.project == project || requirement.project + "-libs" == project;
}

bool is_toolkit_wheel(const Requirement& requirement) {
  return requirement.project == framework_facts().toolkit_wheel;
}

}  // namespace

std::vector<Requirement> requirements_in(std::string_view metadata, const Platform& platform) {
  auto values = marker_values_for(platform.is_windows());
  const auto* windows_machine = platform.processor == "x86_64" ? "AMD64" : "ARM64";
  values["platform_machine"] = platform.is_windows() ? windows_machine : platform.processor;
  values["extra"] = "";
  std::vector<Requirement> requirements;
  // The description follows the first empty line.
  const auto headers = metadata.substr(0, std::min(metadata.find("\n\n"), metadata.find("\r\n\r\n")));
  for (const auto& line : split(headers, "\r\n")) {
    if (!lower(line).starts_with("requires-dist:")) {
      continue;
    }
    const auto rest = std::string_view(line).substr(line.find(':') + 1);
    const auto end = rest.find(';');
    if (end == std::string_view::npos || marker_holds(rest.substr(end + 1), values)) {
      requirements.push_back(read_requirement(trim(rest.substr(0, end))));
    }
  }
  return requirements;
}

std::optional<NvidiaWheel> NvidiaWheel::with(const LibraryName& library, std::uint32_t cuda_major) {
  for (const auto* facts : library.row != nullptr ? all_wheels() : std::vector<const WheelFacts::Row*>{}) {
    if (facts->component == library.row->component) {
      const bool name_has_major = !library.row->soname_is.empty() || !library.row->cuda_by_soname.empty();
      return NvidiaWheel{facts, cuda_major,
                         library.number && name_has_major ? std::optional((*library.number)[0]) : std::nullopt};
    }
  }
  return std::nullopt;
}

std::string NvidiaWheel::folder(const Platform& platform) const {
  if (project() == facts->project) {
    const auto* below = platform.processor == "x86_64" ? "bin/x86_64" : "bin/arm64";
    return fmt::format("nvidia/cu{}/{}", cuda_major, platform.is_windows() ? below : "lib");
  }
  const auto usual = replace_all(replace_all(facts->project, "nvidia-", "nvidia/"), "-", "_");
  const auto on_linux =
      replace_all(facts->folder.empty() ? usual + "/lib" : facts->folder, "{cuda}", std::to_string(cuda_major));
  return platform.is_windows() && contains(on_linux, '/') ? std::string(parent_of(on_linux)) + "/bin" : on_linux;
}

std::string NvidiaWheel::requirement(const std::optional<Version>& oldest) const {
  if (oldest) {
    return fmt::format("{}>={},<{}", project(), oldest->text(), (*oldest)[0] + 1);
  }
  // A project such as nvidia-cublas-cu12 has only one major.
  const bool has_several_majors = project() == facts->project || facts->plain_from == 0;
  return major && has_several_majors ? fmt::format("{}=={}.*", project(), *major) : project();
}

std::vector<Requirement> NvidiaWheel::named_in(const std::vector<Requirement>& requirements) const {
  auto named = requirements;
  std::erase_if(named, [&](const Requirement& one) {
    const bool is_its_extra = is_toolkit_wheel(one) && facts->plain_from != 0 &&
                              (contains(one.extras, short_name(facts->component)) || contains(one.extras, "all"));
    return is_its_extra ? !allows_major(one.versions, cuda_major)
                        : !is_name_of(project(), one) || (major && !allows_major(one.versions, *major));
  });
  return named;
}

std::vector<Requirement> NvidiaWheel::brought_by(const std::vector<Requirement>& requirements) const {
  auto named = named_in(requirements);
  if (std::ranges::find(requirements, project(), &Requirement::project) != requirements.end()) {
    return named;
  }
  for (const auto* other : all_wheels()) {
    if (named.empty() && contains(other->brings, facts->component)) {
      named = NvidiaWheel{other, cuda_major}.brought_by(requirements);
    }
  }
  return named;
}

std::optional<std::uint32_t> cuda_major_of(const std::vector<Requirement>& requirements) {
  const auto newest = release_facts().newest()[0];
  for (const auto& requirement : requirements) {
    for (auto major = newest; major >= release_facts().releases.front().since[0]; --major) {
      const auto is_it = [&](const WheelFacts::Row* row) { return is_name_of(row->project_for(major), requirement); };
      if (is_toolkit_wheel(requirement) ? allows_major(requirement.versions, major)
                                        : std::ranges::any_of(all_wheels(), is_it)) {
        return major;
      }
    }
  }
  return std::nullopt;
}

}  // namespace cudaup
