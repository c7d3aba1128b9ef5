#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// One of nvcc's sm_ targets.
struct Architecture {
  std::string name;  // "90a"
  int number = 0;    // 90
  char suffix = 0;   // 'a', 'f' or 0
  VersionRange cuda;
  std::string generation;
  bool tegra = false;
  int twin = 0;                   // the same GPU's number in other releases, or 0
  std::uint32_t last_driver = 0;  // the last branch that supports it, or 0
  std::vector<int> family;        // where an `f` target runs, if on more than its own number
};

struct ArchitectureFacts {
  std::vector<Architecture> targets;  // in ascending order

  std::map<std::string, std::string> generations;  // in PyTorch's syntax
  std::vector<int> unknown_to_pytorch;

  [[nodiscard]] const Architecture* find(int number, char suffix = 0) const;
};

void from_json(const nlohmann::json& json, ArchitectureFacts& facts);
const ArchitectureFacts& architecture_facts();

}  // namespace cudaup
