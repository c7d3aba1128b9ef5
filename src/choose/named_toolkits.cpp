#include "choose/named_toolkits.hpp"

#include "activate/switching.hpp"
#include "host/machine.hpp"
#include "os/filesystem.hpp"
#include "toolkit/adopted.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {

Toolkit toolkit_meant_by(const Spec& spec, const std::optional<Home>& home) {
  if (std::holds_alternative<SystemToolkit>(spec)) {
    auto foreign = foreign_toolkits();
    if (foreign.empty()) {
      throw Error(Fault::unsatisfiable, "`local` means the system's own toolkit, and none was found",
                  "set CUDA_HOME to it, or name a version to install");
    }
    return std::move(foreign.front());
  }
  auto toolkit = toolkit_named(require_home(home), spec_text(spec));
  if (!toolkit) {
    throw Error(Fault::unsatisfiable, "no toolkit is called " + quote(spec_text(spec)), "`cudaup list` shows them");
  }
  return std::move(*toolkit);
}

std::vector<Toolkit> foreign_toolkits() {
  std::vector<Toolkit> found;
  const auto* platform = own_platform();
  if (platform == nullptr) {
    return found;
  }
  for (const auto& place : usual_toolkit_places(deactivated(os::environment()))) {
    if (auto toolkit = os::status(place / records_folder) ? std::nullopt : describe_foreign(place, platform->name)) {
      found.push_back(std::move(*toolkit));
    }
  }
  return found;
}

Toolkit foreign_toolkit_in(const Path& root) {
  const auto* platform = own_platform();
  auto toolkit = describe_foreign(root, platform != nullptr ? platform->name : platform_name(native_platform()));
  if (!toolkit) {
    throw Error(Fault::input, os::display(root) + " does not hold a CUDA toolkit",
                "name the folder that has bin and include in it")
        .because("it has no version.json, version.txt or include/cuda.h that tells a release");
  }
  return std::move(*toolkit);
}

}  // namespace cudaup
