#include "jobs/uv_cache.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "os/files.hpp"

namespace cudaup {

void warn_of_stale_wheels(const Strings& command, const Activation& activation, Context& context) {
  const auto has = [&](const Strings& globs) {
    return std::ranges::any_of(command, [&](const std::string& word) { return matches_any(word, globs); });
  };
  if (!context.home || Path(command.front()).stem() != "uv" || !has({"sync", "run", "add", "install"})) {
    return;
  }
  const auto architectures = activation.value("CUDAARCHS");
  const auto toolkit = "CUDA " + activation.release.series() + (architectures.empty() ? "" : " for " + architectures);
  const auto record = context.home->manifests().parent_path() / "uv" / fingerprint(os::display(context.folder));
  try {
    const auto earlier = os::read_own_file(record);
    if (earlier == toolkit) {
      return;
    }
    if (!earlier || has({"--reinstall*", "--refresh*", "--force-reinstall"})) {
      os::replace_file(record, toolkit, os::Durability::cache);
      return;
    }
    context.reporter.warn(
        fmt::format("uv keeps the wheels that it built here with {}, and will not build them again with {}; "
                    "add --reinstall-package NAME for each package that has CUDA code",
                    printable(*earlier), toolkit));
  } catch (const Error& error) {
    context.reporter.debug("uv's toolkit is not noted: " + error.summary());  // The home may be read-only.
  }
}

}  // namespace cudaup
