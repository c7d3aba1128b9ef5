#include "choose/situation.hpp"

#include "choose/lock_rules.hpp"
#include "choose/this_machine.hpp"
#include "os/filesystem.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

Owner owner_for(const Situation& situation) {
  const auto& settings = situation.settings;
  const auto& inference = situation.user.inference;
  const bool link_only = situation.asked.link_only;
  if (settings.prefix) {
    return Prefix{*settings.prefix, settings.fills_store};
  }
  if (settings.workspace) {
    const bool had_stubs = situation.earlier && !situation.earlier->selection.stubbed_libraries().empty();
    return Workspace{os::display(*settings.workspace), situation.asked.allows_stubs() || had_stubs};
  }
  const auto project = situation.locked != nullptr ? os::display(situation.user.project.value().folder) : "";
  if (inference && inference->is_python()) {
    return PythonEnvironment{inference->python_folder, inference->frameworks, project, link_only};
  }
  if (situation.locked != nullptr) {
    return LockedProject{project, link_only};
  }
  return link_only ? Owner(LinkOnly{}) : Everyone{};
}

}  // namespace

Situation Situation::gather(const UserRequest& user, const Settings& settings, Purpose purpose, Context& context) {
  Situation situation{user, settings, purpose,
                      !is_for_this_machine(purpose) ? user.request : filled_in(user.request, context)};
  auto& asked = situation.asked;
  if (must_follow_lock(user, settings, context.reporter)) {
    situation.locked = &locked_selection(user, asked.platform);
    if (!user.is_from(Rank::flags, WordId::host_compiler) && !user.is_from(Rank::flags, WordId::target)) {
      asked = asked.on(asked.platform);  // One lock serves Linux and Windows alike.
    }
    asked.locked_compiler = user.lock.value().compiler_for(situation.locked->platform);
  }
  // A prefix and a copy must stand alone.
  if (user.inference && is_for_this_machine(purpose) && !settings.prefix && !asked.names_a_toolkit()) {
    situation.environment = {*user.inference, asked, situation.locked};
  }
  situation.request = situation.environment.without_environment_libraries(asked);
  if (const auto* locked = situation.locked) {
    situation.request.drop_incidental_components_unless(
        [&](const std::string& name) { return locked->find(name) != nullptr; });
  }
  situation.earlier = settings.earlier_tree && !settings.prefix ? open_if_sound(*settings.earlier_tree) : std::nullopt;
  situation.owner = owner_for(situation);
  return situation;
}

bool Situation::may_install() const {
  const bool only_points_at_prefix = settings.prefix && !user.names(WordId::cuda) && !settings.locked;
  return purpose != Purpose::activate && !(purpose == Purpose::run && only_points_at_prefix);
}

bool Situation::allows_sources_of(const Selection& tree, const Selection& plan) const {
  const auto came_from_a_wheel = [&](const Component& wanted) {
    const auto* own = tree.find(wanted);
    return own != nullptr &&
           std::ranges::any_of(own->parts, [](const Part& part) { return file_of(part.source).is_wheel(); });
  };
  // A toolkit that is pointed at, and only used, may link into any environment.
  const bool is_taken_as_it_is = request.names_a_toolkit() || (settings.prefix && !may_install());
  return (locked == nullptr || tree.follows(*locked)) && (is_taken_as_it_is || environment.accounts_for(tree)) &&
         !(request.forbids_wheels && std::ranges::any_of(plan.components, came_from_a_wheel));
}

}  // namespace cudaup
