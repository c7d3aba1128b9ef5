#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// Where NVIDIA keeps what its redist folders lack. Paths are below a mirror's root, which stands for both servers.
struct ServerFacts {
  std::string second_server;
  std::string second_root;                           // all that is on the second server lies under this folder
  Strings apt_repositories;                          // the first that is there is read; they hold the same binaries
  std::map<std::string, std::string> apt_platforms;  // each one's folder in a repository
  Strings shared_folders;                            // the only ones outside its own that a manifest may name files in
};

void from_json(const nlohmann::json& json, ServerFacts& facts);
const ServerFacts& server_facts();

// The file that a manifest in `folder` names. Fault::integrity where it lies neither under that nor in a shared folder.
std::string path_named_from(const std::string& folder, const std::string& relative_path);
// The reverse.
std::string relative_path_from(const std::string& folder, const std::string& path);

}  // namespace cudaup
