#include "request/infer/python_package.hpp"

#include "base/error.hpp"
#include "catalog/frameworks.hpp"
#include "catalog/wheel_page.hpp"
#include "catalog/wheels.hpp"
#include "os/machine.hpp"
#include "request/infer/markers.hpp"
#include "resolve/spec.hpp"

namespace cudaup {
namespace {

// Each bound loses what follows its numbers, as a pre-release is built for the same CUDA as its release.
VersionRange versions_in(const std::string& name, std::string_view text) {
  Strings bounds;
  for (const auto& bound : split(text, ",()")) {
    const auto start = bound.find_first_of(digits);
    const auto version = start == std::string::npos ? std::nullopt : leading_version(bound.substr(start));
    const auto relation = std::string(trim(bound.substr(0, start)));
    if (!version) {
      bounds.push_back(bound == "*" ? "" : bound);
    } else if (relation == "^" || relation == "~") {  // Poetry's
      bounds.push_back(">=" + version->text() +
                       ",<=" + (relation == "^" ? std::to_string((*version)[0]) : version->series()));
    } else {
      bounds.push_back((relation == "===" ? "==" : relation) +
                       (contains(bound, '|') ? bound.substr(start) : version->text()));
    }
  }
  std::erase(bounds, "");
  return bounds.empty() ? VersionRange() : in_context("the version of " + name + " is not understood", [&] {
    return VersionRange::parse(join(bounds, ","));
  });
}

}  // namespace

std::optional<Version> leading_version(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  take_suffix(text, ".");
  return Version::try_parse(text);
}

bool bears_on_cuda(const std::string& name) {
  const auto& facts = framework_facts();
  const auto is_its = [&](const FrameworkFacts::Row& row) {
    return matches_any(name, row.distributions) || contains(row.conda_packages, name) || name == row.with_cuda_extra;
  };
  const auto is_a_compiler = [&](const FrameworkFacts::JitCompiler& row) { return contains(row.distributions, name); };
  const auto is_a_library = [&](const WheelFacts::Row& row) {
    return name.starts_with(row.project) || name == facts.conda_name_of(row.component);
  };
  return matches_any(name, {"nvidia-*", "cuda-*"}) || std::ranges::any_of(wheel_facts().libraries, is_a_library) ||
         contains(facts.conda_toolkits, name) || std::ranges::any_of(facts.frameworks, is_its) ||
         std::ranges::any_of(facts.jit_compilers, is_a_compiler);
}

void PythonPackage::take_build_from(std::string_view text) {
  for (const auto& word : names_its_build() ? Strings{} : split(replace_all(lower(text), "%2b", "+"), "/+-_=*?#: ")) {
    const auto tag = word.substr(0, word.find_first_not_of("0123456789.", word.find_first_of(digits)));
    if (const auto release = tag.starts_with("cu") && !tag.starts_with("cudnn")
                                 ? read_release(tag.substr(0, tag.find_last_not_of('.') + 1))
                                 : std::nullopt) {
      cuda = release;
      return;
    }
    is_for_cpu |= word == "cpu" || word.starts_with("cpu.") || word.starts_with("rocm") || word == "xpu";
  }
}

std::optional<PythonPackage> PythonPackage::of_file(std::string_view address) {
  const auto file = replace_all(std::string(address.substr(address.rfind('/') + 1)), "%2B", "+");
  auto parts = split(file.substr(0, file.find('#')), "-");
  const bool is_wheel = !parts.empty() && parts.back().ends_with(".whl");
  if (parts.size() < 3) {
    return std::nullopt;
  }
  const auto name_parts = is_wheel ? 1 : parts.size() - 2;
  const auto version = parts[name_parts];
  const auto build = is_wheel ? "" : parts.back();
  parts.resize(name_parts);
  auto package = parse(join(parts, "-") + "==" + version, is_wheel ? Manager::pip : Manager::conda);
  if (package) {
    package->take_build_from(is_wheel ? address.substr(0, address.rfind('/') + 1) : build);
  }
  return package;
}

std::optional<PythonPackage> PythonPackage::parse(std::string_view text, Manager manager) {
  const auto marker = text.substr(std::min(text.find(';'), text.size()));
  text = trim(text.substr(0, text.size() - marker.size()));
  if (const auto channel = text.find("::"); manager == Manager::conda && channel != std::string_view::npos) {
    text.remove_prefix(channel + 2);
  }
  const auto name = text.substr(0, text.find_first_of("[(<>=!~^@* \t"));
  PythonPackage package{.name = folded_project(name), .manager = manager};
  if (!bears_on_cuda(package.name) ||
      (!marker.empty() && !marker_holds(marker.substr(1), marker_values_for(os::is_windows())))) {
    return std::nullopt;
  }
  auto rest = trim(text.substr(name.size()));
  if (rest.starts_with('[')) {
    const auto extras = rest.substr(0, std::min(rest.find(']'), rest.size() - 1) + 1);
    package.extras = map_to(split(extras, "[], "), folded_project);
    rest = trim(rest.substr(extras.size()));
  }
  if (take_prefix(rest, "@")) {
    auto of_its_file = rest.find(".whl") != std::string_view::npos ? of_file(trim(rest)) : std::nullopt;
    if (!of_its_file) {
      throw Error(Fault::input, package.name + " comes from an address that does not say its version");
    }
    return of_its_file;
  }
  // conda's build string follows the version.
  const auto last_bound = rest.find_first_of("0123456789*", rest.find_last_of("<>,|") + 1);
  const auto build = manager == Manager::conda ? rest.find_first_of("= ", last_bound) : rest.find('+');
  package.versions = versions_in(package.name, rest.substr(0, build));
  package.take_build_from(rest.substr(std::min(build, rest.size())));
  return package;
}

}  // namespace cudaup
