#include "ship/requirements.hpp"

#include <fmt/format.h>

#include "catalog/frameworks.hpp"
#include "catalog/releases.hpp"
#include "catalog/wheel_page.hpp"
#include "resolve/component_list.hpp"

namespace cudaup {
namespace {

// PEP 508's environment markers.
class Marker {
 public:
  Marker(std::string_view text, const Platform& platform) : rest_(text) {
    const bool windows = platform.is_windows();
    const auto* windows_machine = platform.processor == "x86_64" ? "AMD64" : "ARM64";
    values_ = {{"extra", ""},
               {"os_name", windows ? "nt" : "posix"},
               {"sys_platform", windows ? "win32" : "linux"},
               {"platform_system", windows ? "Windows" : "Linux"},
               {"platform_machine", windows ? windows_machine : platform.processor}};
  }

  bool holds(int depth = 0) {
    constexpr int deepest = 32;
    bool any = false;
    bool all = true;
    while (depth < deepest) {
      all &= take("(") ? holds(depth + 1) : comparison_holds();
      if (take("or")) {
        any |= std::exchange(all, true);
      } else if (!take("and")) {
        break;
      }
    }
    take(")");
    return any || all;
  }

 private:
  bool take(std::string_view word) {
    rest_ = trim(rest_);
    return take_prefix(rest_, word);
  }

  std::string take_up_to(std::size_t end) {
    const auto taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return std::string(taken);
  }

  // Empty for a variable whose value is not known.
  std::optional<std::string> operand() {
    for (const auto* mark : {"\"", "'"}) {
      if (take(mark)) {
        auto text = take_up_to(rest_.find(mark));
        take(mark);
        return text;
      }
    }
    const auto found = values_.find(take_up_to(rest_.find_first_of(" \t<>=!~()")));
    return found != values_.end() ? std::optional(found->second) : std::nullopt;
  }

  bool comparison_holds() {
    const auto left = operand();
    const bool is_negated = take("not") || take("!");
    const bool is_within = take("in");
    const auto relation = take_up_to(rest_.find_first_not_of("<>=~"));
    const auto right = operand();
    if (!left || !right || relation.find_first_of("<>~") != std::string::npos) {
      return true;
    }
    return (is_within ? right->find(*left) != std::string::npos : left == right) != is_negated;
  }

  std::string_view rest_;
  std::map<std::string, std::string> values_;
};

Requirement read_requirement(std::string_view text) {
  Requirement requirement{printable(text)};
  const auto name = text.substr(0, text.find_first_of("[(<>=!~@ "));
  requirement.project = folded_project(name);
  auto rest = trim(text.substr(name.size()));
  if (const auto end = rest.find(']'); rest.starts_with('[') && end != std::string_view::npos) {
    requirement.extras = split(lower(rest.substr(1, end - 1)), ",");
    rest.remove_prefix(end + 1);
  }
  try {
    requirement.versions = VersionRange::parse(join(split(rest, "() "), ""));
  } catch (const Error&) {
    // There are none, or an address or a pre-release stands for them.
  }
  return requirement;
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

bool is_toolkit_wheel(const Requirement& requirement) {
  return requirement.project == framework_facts().toolkit_wheel;
}

}  // namespace

std::vector<Requirement> requirements_in(std::string_view metadata, const Platform& platform) {
  std::vector<Requirement> requirements;
  // The description follows the first empty line.
  const auto headers = metadata.substr(0, std::min(metadata.find("\n\n"), metadata.find("\r\n\r\n")));
  for (const auto& line : split(headers, "\r\n")) {
    if (!lower(line).starts_with("requires-dist:")) {
      continue;
    }
    const auto rest = std::string_view(line).substr(line.find(':') + 1);
    const auto end = rest.find(';');
    if (end == std::string_view::npos || Marker(rest.substr(end + 1), platform).holds()) {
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
  return replace_all(facts->folder.empty() ? usual : facts->folder, "{cuda}", std::to_string(cuda_major)) +
         (platform.is_windows() ? "/bin" : "/lib");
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
                        : one.project != project() || (major && !allows_major(one.versions, *major));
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
      const auto is_it = [&](const WheelFacts::Row* row) { return row->project_for(major) == requirement.project; };
      if (is_toolkit_wheel(requirement) ? allows_major(requirement.versions, major)
                                        : std::ranges::any_of(all_wheels(), is_it)) {
        return major;
      }
    }
  }
  return std::nullopt;
}

}  // namespace cudaup
