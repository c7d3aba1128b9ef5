#include <fmt/format.h>

#include "cli/toolkits.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "store/adopted.hpp"

namespace cudaup {
namespace {

Toolkit toolkit_in(const std::string& folder) {
  const auto root = user_path(folder);
  const auto* platform = own_platform();
  auto toolkit = describe_foreign(root, platform != nullptr ? platform->name : platform_name(native_platform()));
  if (!toolkit) {
    throw Error(Fault::input, os::display(root) + " does not hold a CUDA toolkit",
                "name the folder that has bin and include in it")
        .because("it has no version.json, version.txt or include/cuda.h that tells a release");
  }
  return std::move(*toolkit);
}

int run_adopt(Session& session) {
  const auto& folders = session.arguments.operands;
  const auto found = folders.empty() ? foreign_toolkits() : map_to(folders, toolkit_in);
  Json json = Json::array();
  std::vector<Strings> rows;
  for (const auto& one : found) {
    const auto toolkit = adopt(require_home(session.home), one);
    json.push_back(
        {{"name", toolkit.name}, {"release", toolkit.selection.release.text()}, {"prefix", os::display(toolkit.root)}});
    rows.push_back({toolkit.name, os::display(toolkit.root)});
  }
  if (found.empty()) {
    session.console.info("no toolkit was found in the usual places; name a folder: cudaup adopt DIR");
  }
  session.report({{"adopted", json}}, table(rows));
  return 0;
}

}  // namespace

Command adopt_command() {
  return {"adopt",
          "switch to toolkits that something else installed, too",
          {"DIR", "the default is every toolkit in the usual places", 0, 1000},
          {},
          run_adopt,
          "/usr/local/cuda-12.4"};
}

}  // namespace cudaup
