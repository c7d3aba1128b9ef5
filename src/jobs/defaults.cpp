#include "jobs/defaults.hpp"

#include "activate/switching.hpp"
#include "jobs/activating.hpp"
#include "jobs/settling.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"

namespace cudaup {
namespace {

void set_user_environment(const Activation* activation) {
  const auto before = os::user_environment();
  const auto after = activation != nullptr ? switched(before, *activation) : deactivated(before);
  for (const auto& [name, value] : assignments(before, after, activation)) {
    os::set_user_variable(name, value);
  }
  if (before != after) {
    os::announce_user_variables();
  }
}

// A user has one registry, but may have several homes. Only the home whose toolkit is in the registry keeps it current.
bool registry_follows(const Home& home) {
  const Path root = active_root(os::user_environment());
  std::error_code absent;
  const auto holds_it = [&](const Home& one) { return fs::equivalent(root.parent_path(), one.toolkits(), absent); };
  const bool is_in_a_home = root.parent_path().filename() == home.toolkits().filename() && fs::exists(root, absent);
  return !root.empty() && (!is_in_a_home || std::ranges::any_of(home.with_sites(), holds_it));
}

ActiveToolkit toolkit_meant_here(Context& context) {
  const auto user = read_request(Words{}, Rank::user_default, context);
  if (user.words.empty() && !user.lock) {
    return {};
  }
  const auto root = os::display(provide(user, {}, Purpose::activate, context).toolkit.root);
  if (user.lock) {
    return {root, os::display(user.lock_path())};
  }
  return {root, (user.names(WordId::cuda) ? user.source_of(WordId::cuda) : user.sources.begin()->second).name};
}

}  // namespace

Provided set_default(const Words& flags, Registry registry, Context& context) {
  const auto& home = require_home(context.home);
  const auto user = read_request(settled_words(flags, context), Rank::flags, context);
  if (!user.narrows_release() && !user.names_components()) {
    throw Error(Fault::input, "use needs a version",
                "for example `cudaup use 12.9`; `cudaup list` shows the active one");
  }
  auto provided = provide(user, {}, Purpose::run, context);
  const auto activation = activation_for(provided, Scope::whole_shell, context);
  context.note_machine();
  auto words = user.words;
  words.emplace("cuda", provided.toolkit.selection.release.series());
  if (const auto& path = user.request.from_machine.compiler_path; !path.empty()) {
    words["host-compiler"] = os::user_path(path).string();
  }
  home.set_default_words(words);
  // Once there, it follows the default: a stale toolkit in the registry would outlive every switch.
  if (registry == Registry::always || registry_follows(home)) {
    set_user_environment(&activation);
  }
  return provided;
}

void clear_default(Context& context) {
  const auto& home = require_home(context.home);
  home.set_default_words({});
  if (registry_follows(home)) {
    set_user_environment(nullptr);
  }
}

bool adopt_as_default(const UserRequest& user, const Toolkit& toolkit, Context& context) {
  if (user.narrows_release() || user.names_components() || user.lock || !context.home) {
    return false;
  }
  context.home->set_default_words({{"cuda", toolkit.selection.release.series()}});
  return true;
}

ActiveToolkit active_toolkit(Context& context) {
  ActiveToolkit meant;
  try {
    meant = toolkit_meant_here(context);
  } catch (const Error& error) {
    if (error.detail != Detail::not_installed) {
      context.reporter.warn(error.summary());
    }
  }
  const auto in_shell = active_root(os::environment());
  return in_shell.empty() || in_shell == meant.root ? meant : ActiveToolkit{in_shell, "this shell's environment"};
}

}  // namespace cudaup
