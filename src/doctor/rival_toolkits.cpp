#include "doctor/rival_toolkits.hpp"

#include <fmt/format.h>

#include "catalog/system.hpp"
#include "catalog/usage.hpp"
#include "catalog/wheels.hpp"
#include "jobs/build_folders.hpp"
#include "os/files.hpp"
#include "request/infer/python_packages.hpp"

namespace cudaup {
namespace {

// The first of CUDA's libraries that ldconfig lists outside the toolkit.
std::string cached_library_outside(const Path& root, const os::Environment& environment) {
  constexpr int seconds = 10;
  const auto ldconfig = os::find_program("ldconfig", value_of(environment, "PATH") + ":/sbin:/usr/sbin");
  for (const auto& line :
       split(ldconfig ? os::capture({ldconfig->string(), "-p"}, environment, seconds).output : "", "\n")) {
    const auto arrow = line.find(" => ");
    const auto stem = library_stem(line.substr(0, line.find(' ')));
    if (arrow == std::string::npos || stem.empty() || contains(usage_facts().driver_libraries, stem.substr(3))) {
      continue;
    }
    if (auto path = line.substr(arrow + 4);
        usage_facts().with_library(stem.substr(3)).row != nullptr && !is_under(path, root)) {
      return path;
    }
  }
  return "";
}

void check_build_folder(const Activation& activation, const Path& folder, FindingList& findings) {
  if (const auto other = other_toolkit_of_build_folder(folder, activation.root)) {
    findings.push_back({false, other->message, other->hint});
  }
}

void check_folders_below(const Activation& activation, const Path& folder, int levels, FindingList& findings) {
  constexpr std::size_t most_entries = 500;
  check_build_folder(activation, folder, findings);
  const auto entries = levels > 0 ? os::readable_entries(folder) : std::vector<os::FolderEntry>{};
  for (const auto& [name, type] : entries) {
    if (type == os::Status::Type::folder && !name.starts_with('.') && entries.size() <= most_entries) {
      check_folders_below(activation, folder / name, levels - 1, findings);
    }
  }
}

}  // namespace

FindingList check_system_cuda(const Activation& activation, const os::Environment& environment,
                              const std::string& activate) {
  FindingList findings;
  if (activation.platform->is_windows()) {
    return findings;
  }
  const auto folders = split(value_of(environment, "LD_LIBRARY_PATH"), ":");
  const bool is_ahead =
      std::ranges::any_of(folders, [&](const std::string& folder) { return is_under(folder, activation.root); });
  if (const auto library = is_ahead ? "" : cached_library_outside(activation.root, environment); !library.empty()) {
    findings.push_back(
        {false,
         "the loader's cache has another CUDA, which CuPy, numba and others that load libraries by name will get: " +
             library,
         activate});
  }
  const Path usual = system_facts().toolkit_folders.front();
  const auto is_ours = [&](const std::string& name) { return is_under(value_of(environment, name), activation.root); };
  if (os::status(usual / "include") && !is_under(usual, activation.root) &&
      !(is_ours("CUDA_HOME") && is_ours("CUDA_PATH"))) {
    findings.push_back(
        {false,
         usual.string() +
             " is another CUDA, which CMake, CuPy and numba take while CUDA_HOME and CUDA_PATH do not name this one",
         activate});
  }
  return findings;
}

FindingList check_build_folders(const Activation& activation, const Path& folder) {
  FindingList findings;
  check_folders_below(activation, folder, 2, findings);
  return findings;
}

FindingList check_active_python(const Activation& activation, const os::Environment& environment) {
  const std::string fix = "cudaup run --for python -- COMMAND";
  try {
    const auto places = active_python(environment);
    for (const auto& claim : places ? read_python_packages(*places).claims : std::vector<ReleaseClaim>{}) {
      if (!claim.accepted.holds(activation.release) ||
          (claim.is_firm && claim.preferred.anchor().series() != activation.release.series())) {
        return {{false,
                 fmt::format("in the active Python, {}, and this toolkit is {}", claim.why, activation.release.text()),
                 fix}};
      }
    }
  } catch (const Error& error) {
    return {{false, "in the active Python, " + join(error.causes, " and "), error.hint}};
  }
  return {};
}

}  // namespace cudaup
