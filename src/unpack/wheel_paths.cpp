#include "unpack/wheel_paths.hpp"

#include <utility>

#include "base/safe_path.hpp"
#include "base/text.hpp"

namespace cudaup {

std::string place_in_wheel(std::string_view member_path) {
  if (member_path.ends_with(".py") || member_path.ends_with(".pyc")) {
    return "";
  }
  for (auto slash = member_path.find('/'); slash != std::string_view::npos; slash = member_path.find('/', slash + 1)) {
    const auto rest = member_path.substr(slash + 1);
    if (rest.starts_with("include/") || rest.starts_with("lib/") || rest.starts_with("external/")) {
      return std::string(rest);
    }
    if (rest.starts_with("lib64/")) {
      return "lib" + std::string(rest.substr(rest.find('/')));
    }
    if (member_path.substr(0, slash).ends_with("_libs") && rest.starts_with("lib")) {  // TensorRT's
      return "lib/" + std::string(rest);
    }
  }
  return "";
}

std::string WheelPaths::place(std::string_view member_path) {
  auto path = place_in_wheel(member_path);
  const bool is_licence = path.empty() && lower(name_of(member_path)).starts_with("license");
  return is_licence && !std::exchange(has_licence_, true) ? "LICENSE" : path;
}

}  // namespace cudaup
