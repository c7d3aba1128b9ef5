#include "catalog/nvidia_servers.hpp"

#include "base/safe_path.hpp"
#include "catalog/data.hpp"

namespace cudaup {

void from_json(const Json& json, ServerFacts& facts) {
  data::Row(json)
      .required("second_server", facts.second_server)
      .required("second_root", facts.second_root)
      .required("apt_repositories", facts.apt_repositories)
      .required("apt_platforms", facts.apt_platforms)
      .required("shared_folders", facts.shared_folders)
      .finish();
}

const ServerFacts& server_facts() {
  static const auto facts = data::load<ServerFacts>("manifests/servers.json");
  return facts;
}

std::string path_named_from(const std::string& folder, const std::string& relative_path) {
  std::string_view base = folder;
  std::string_view rest = relative_path;
  take_suffix(base, "/");
  while (!base.empty() && take_prefix(rest, "../")) {
    base = parent_of(base);
  }
  auto path = (base.empty() ? "" : std::string(base) + "/") + safe_path(rest);
  const auto holds_it = [&](const std::string& shared) { return path.starts_with(shared); };
  if (rest.size() != relative_path.size() && std::ranges::none_of(server_facts().shared_folders, holds_it)) {
    throw Error(Fault::integrity, "the path " + quote(relative_path) + " leaves its folder");
  }
  return path;
}

std::string relative_path_from(const std::string& folder, const std::string& path) {
  return path.starts_with(folder) ? path.substr(folder.size())
                                  : join(Strings(split(folder, "/").size(), "../"), "") + path;
}

}  // namespace cudaup
