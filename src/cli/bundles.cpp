#include "cli/bundles.hpp"

#include <fmt/format.h>

#include "cli/plan_report.hpp"
#include "os/files.hpp"
#include "store/bundle_reader.hpp"

namespace cudaup {

Match restore(Session& session, const Asked& asked, const std::string& bundle, const std::optional<Sha256>& sha256,
              const std::optional<Plan>& plan, const Destination& destination) {
  BundleSource source{session.mirrors(), sha256};
  const auto& origin = (source.place.origins = {Origin::parse(bundle)}).front();
  if (!origin.url && !fs::is_regular_file(origin.folder)) {
    throw Error(Fault::input, "there is no file " + origin.locate(""),
                "--from takes a file that `cudaup bundle` made, or its address");
  }
  Plan restored;
  source.check = [&](const Selection& held) {
    auto request = asked.request;
    request.platform = asked.words.contains("platform") ? request.platform : held.platform;
    request.components.resize(asked.words.contains("components") ? request.components.size() : 0);
    const auto found = plan ? plan : plan_within(request, held);
    if (!found || !held.covers(found->selection)) {
      throw Error(Fault::unsatisfiable, "it does not hold what was asked for",
                  "leave the request out, or use another bundle")
          .because(
              fmt::format("it holds CUDA {} for {}: {}", held.release.text(), held.platform, component_names(held)));
    }
    restored = *found;
    restored.selection = held;
  };
  auto installer = session.installer();
  auto toolkit = in_context("cannot restore " + origin.locate(""),
                            [&] { return restore_bundle(source, installer, destination, session.console); });
  session.console.info(fmt::format("restored CUDA {} in {} ({})", toolkit.selection.release.text(),
                                   os::display(toolkit.root), human_bytes(toolkit.size)));
  return {std::move(toolkit), std::move(restored), true};
}

}  // namespace cudaup
