#include "jobs/bundling.hpp"

#include <fmt/format.h>

#include "bundle/reader.hpp"
#include "bundle/writer.hpp"
#include "choose/this_machine.hpp"
#include "jobs/compiler_fetching.hpp"
#include "jobs/settling.hpp"
#include "jobs/stable_links.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/workspace.hpp"
#include "resolve/resolver.hpp"

namespace cudaup {
namespace {

// Gives the plan by which the bundle's selection satisfies whoever asked, if it does.
using BundleCheck = std::function<std::optional<Plan>(const Selection& held)>;

Provided restore(const BundleOrigin& from, const Request& request, const Destination& destination,
                 const BundleCheck& check, Context& context) {
  const auto origin = Origin::parse(from.place);
  if (!origin.url && !fs::is_regular_file(origin.folder)) {
    throw Error(Fault::input, "there is no file " + origin.locate(""),
                "--from takes a file that `cudaup bundle` made, or its address");
  }
  BundleSource source{context.mirrors(), from.sha256};
  source.place.origins = {origin};
  Plan restored;
  source.check = [&](const Selection& held) {
    const auto plan = check(held);
    if (!plan || !held.covers(plan->selection)) {
      throw Error(Fault::unsatisfiable, "it does not hold what was asked for",
                  "leave the request out, or use another bundle")
          .because(
              fmt::format("it holds CUDA {} for {}: {}", held.release.text(), held.platform, held.component_names()));
    }
    restored = *plan;
    restored.selection = held;
  };

  auto installer = context.installer();
  auto toolkit = in_context("cannot restore " + origin.locate(""),
                            [&] { return restore_bundle(source, installer, destination, context.reporter); });
  if (destination.prefix() == nullptr) {
    refresh_stable_links(context);
  }
  fetch_compiler_if_needed({request, restored}, context);
  context.reporter.info(fmt::format("restored CUDA {} in {} ({})", toolkit.selection.release.text(),
                                    os::display(toolkit.root), human_bytes(toolkit.size)));
  return {{{request, std::move(restored), "the bundle holds it"}, std::move(toolkit)}, true};
}

// Where the request does not say what it holds, any installed toolkit that fits is packed as it is.
Provided toolkit_to_pack(const UserRequest& user, const Settings& settings, Context& context) {
  if (settings.prefix || !user.names_content() || user.request.names_a_toolkit()) {
    try {
      return provide(user, settings, Purpose::activate, context);
    } catch (const Error& error) {
      if (settings.prefix || error.detail != Detail::not_installed) {
        throw;
      }
    }
  }
  return provide(user, settings, Purpose::install, context);
}

}  // namespace

Provided install_from_bundle(const BundleOrigin& origin, const Words& flags, const Settings& settings,
                             Context& context) {
  const auto user = read_request(flags, settings.locked ? Rank::project : Rank::flags, context);
  if (user.request.names_a_toolkit()) {
    throw Error(Fault::input, quote(user.words.at("cuda")) + " and --from name two toolkits", "drop one of them");
  }
  const auto locked = settings.locked
                          ? std::optional(choice_of(decide(user, settings, Purpose::archives_only, context)).plan)
                          : std::nullopt;
  const auto project = settings.prefix || context.folder.empty() ? std::nullopt : Project::find(context.folder);
  const auto request = filled_in(user.request, context);
  const auto check = [&](const Selection& held) {
    auto wanted = request;
    if (!user.names(WordId::platform)) {
      wanted.platform = held.platform;
    }
    if (!user.names_components()) {
      wanted.components.clear();
    }
    if (!locked) {
      return plan_within_fixed(wanted, held);
    }
    return held.follows(*user.lock.value().selection_for(request.platform)) ? locked : std::nullopt;
  };
  const auto owner =
      settings.prefix ? Owner(Prefix{*settings.prefix}) : RestoredBundle{project ? os::display(project->folder) : ""};
  auto restored = restore(origin, request, {owner}, check, context);
  if (const auto lock = project ? Lock::read(project->folder / lock_file) : std::nullopt; lock && !locked) {
    const auto& held = restored.toolkit.selection;
    const auto is_restored = [&](const Selection& selection) {
      return held.follows(selection) &&
             plan_within_fixed(read_request(Words{}, Rank::project, context).request.on(held.platform), held);
    };
    if (std::ranges::none_of(lock->selections, is_restored)) {
      context.reporter.warn("this is not the toolkit that cudaup.lock holds, so the project will not use it");
    }
  }
  return restored;
}

Provided restore_instead_of(const Install& install, const Path& bundle, Context& context) {
  return restore(
      {bundle.string()}, install.request, install.destination, [&](const Selection&) { return install.plan; }, context);
}

WrittenBundle make_bundle(const Words& flags, const Settings& settings, const Path& output, Context& context) {
  const auto user = read_request(settled_words(flags, context), settings, Purpose::activate, context);
  os::require_replaceable(output);
  const os::Workspace work(output.parent_path() / ("." + output.filename().string() + records_folder),
                           "writing " + os::display(output), context.reporter);
  auto provided = toolkit_to_pack(user, settings, context);
  auto& toolkit = provided.toolkit;
  if (toolkit.is_adopted) {
    throw Error(Fault::input, "cudaup bundles only toolkits that it installed", "name a version to install");
  }
  // A tree may have gained more than was asked for; a bundle holds the request and nothing else.
  const bool is_exact = !settings.prefix && (user.names_content() || user.lock);
  auto exact = provided.plan.selection;
  for (auto& component : exact.components) {
    component = component.with_only({component.parts.at(0).source, component.contents});
  }
  if (is_exact && exact.key() != toolkit.selection.key()) {
    toolkit = context.installer().install(exact, {Prefix{work.new_path()}});
  }
  provided.plan.selection = toolkit.selection;
  return in_context("cannot write " + os::display(output), [&] {
    const auto draft = work.new_path();
    WrittenBundle written{provided.plan, write_bundle(toolkit, draft)};
    os::rename(draft, output);
    return written;
  });
}

}  // namespace cudaup
