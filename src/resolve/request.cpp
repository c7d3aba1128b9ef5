#include "resolve/request.hpp"

namespace cudaup {

const VersionRange& Request::releases() const {
  static const VersionRange all;
  const auto* range = std::get_if<VersionRange>(&cuda);
  return range != nullptr ? *range : all;
}

Request Request::at(const Version& release) const {
  Request request = *this;
  request.cuda = VersionRange::of(release);
  return request;
}

Request Request::on(const std::string& other_platform) const {
  Request request = *this;
  request.platform = other_platform;
  if (!compilers.empty() && !platform_named(other_platform).takes_compiler(compilers.front().family)) {
    request.compilers.clear();
  }
  if (is_windows(other_platform) || target == other_platform) {
    request.target.clear();
  }
  request.compat = compat && !is_windows(other_platform);
  return request;
}

void Request::use_default_components() {
  const char* group = filter == Filter::runtime_only ? "runtime" : "compiler";
  components.push_back({.typed = group, .name = group});
}

bool Request::is_for_jetson() const {
  const auto& runs_on = target.empty() ? platform : target;
  if (board_named(runs_on) != nullptr || platform_named(runs_on).is_tegra) {
    return true;
  }
  const auto is_tegra = [](const GpuCode& code) { return code.architecture->tegra; };
  return !arch.targets.empty() && std::ranges::all_of(arch.targets, is_tegra);
}

}  // namespace cudaup
