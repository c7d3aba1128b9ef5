#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"

namespace cudaup {

// What decides whether a built program will load on another machine.
struct ShippingFacts {
  Strings driver_libraries;                            // globs of stems
  Strings driver_dlls;                                 // in lower case
  std::map<std::string, std::string> symbol_prefixes;  // by stem, where a library's symbols do not start with its name
  // By a glob of stems. It only sizes a plan: what is fetched goes by what each library says.
  std::map<std::string, Strings> usually_needs;
  std::string stub_text;  // that NVIDIA's link stubs hold
  Strings build_folder_marks;
  Strings build_folders;   // globs
  Strings system_folders;  // the only absolute run paths that a wheel's users may have too
  // By Python project, the stems of the libraries that importing it loads.
  std::map<std::string, Strings> loaded_by;
};

void from_json(const nlohmann::json& json, ShippingFacts& facts);
const ShippingFacts& shipping_facts();

}  // namespace cudaup
