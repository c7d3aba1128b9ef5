#include "jobs/mirroring.hpp"

#include "choose/all_platforms.hpp"
#include "choose/this_machine.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

bool is_confirmed(const Component& component, const Version& release, Context& context) {
  // A wheel is copied only where an index lists it with that digest.
  if (component.archive.is_wheel() || context.loader().confirms(component, release)) {
    return true;
  }
  context.reporter.warn("no manifest confirms what the lock says of " + component.manifest.path() +
                        ", so the mirror serves those archives to locks only");
  return false;
}

std::vector<MirroredComponent> components_for(const Words& flags, bool locked, Context& context) {
  const auto user = read_request(flags, flags.contains("cuda") && !locked ? Rank::flags : Rank::project, context);
  if (!user.narrows_release() && !user.names_components() && !user.lock) {
    throw Error(Fault::input, "mirror needs a release, or a project", "for example: cudaup mirror DIR 12.9 13.0");
  }
  require_no_machine_words(user.request, user.words, "a mirror");
  auto platforms = platforms_named(user);
  if (platforms.empty()) {
    const auto platform_of = [](const Selection& selection) { return selection.platform; };
    platforms = user.lock ? map_to(user.lock->selections, platform_of) : Strings{user.request.platform};
  }
  const auto plan_one = [&](const UserRequest& one) {
    return choice_of(decide(one, {.locked = locked}, Purpose::archives_only, context)).plan;
  };
  std::vector<MirroredComponent> components;
  for (const auto& selection :
       select_for_platforms(user, platforms, Coverage::every_platform, plan_one, context.reporter)) {
    for (const auto& component : selection.components) {
      components.push_back(
          {component, selection.release, !user.lock || is_confirmed(component, selection.release, context)});
    }
  }
  return components;
}

}  // namespace

MirrorReport fill_mirror(const Path& folder, const Strings& specs, const Words& flags, bool locked, Context& context) {
  context.servers().set_patience(Servers::Patience::for_indexes);
  auto components = specs.empty() ? components_for(flags, locked, context) : std::vector<MirroredComponent>{};
  for (const auto& spec : specs) {
    auto words = flags;
    words["cuda"] = spec;
    append(components, components_for(words, locked, context));
  }
  return in_context("cannot update the mirror in " + os::display(folder),
                    [&] { return update_mirror(folder, components, context.servers(), context.reporter); });
}

}  // namespace cudaup
