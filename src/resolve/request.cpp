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
  if (!compilers.empty() && (compilers.front().family == "msvc") != is_windows(other_platform)) {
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
  components = {{.typed = group, .name = group}};
}

}  // namespace cudaup
