#include "choose/lock_rules.hpp"

#include <fmt/format.h>

#include "choose/planning.hpp"
#include "os/filesystem.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

std::string lock_name(const UserRequest& user) {
  return os::display(user.lock_path());
}

Error stale(const UserRequest& user, const std::string& cause) {
  return Error(Fault::input, lock_name(user) + " is stale", "bring it up to date with `cudaup lock`").because(cause);
}

// The flags that bear on which components a lock holds. A new `-c` would replace the locked list, so it is repeated.
Words words_to_lock(const UserRequest& user) {
  auto words = user.flags;
  std::erase_if(words, [](const auto& word) {
    return word.first != "components" && word.first != "target" && word.first != "compat" && word.first != for_key;
  });
  if (const auto locked = value_of(user.lock.value().request, "components"); words.contains("components")) {
    words["components"] = join_lists({locked.empty() ? "compiler" : locked, words.at("components")});
  }
  return words;
}

Error against_lock(Error error, const Selection& locked, const UserRequest& user) {
  error = error.within(
      fmt::format("{} holds CUDA {}, which does not fit the request", lock_name(user), locked.release.text()));
  error.hint = "name another version on the command line, or change the lock with `cudaup lock`";
  return error;
}

}  // namespace

bool must_follow_lock(const UserRequest& user, const Settings& settings, Reporter& reporter) {
  if (settings.locked && settings.upgrade) {
    throw Error(Fault::input, "--locked and --upgrade do not go together",
                "upgrade the lock with `cudaup lock --upgrade`");
  }
  if (!user.lock) {
    if (settings.locked) {
      throw Error(Fault::input, "--locked needs a cudaup.lock, and there is none here", "write one with `cudaup lock`");
    }
    return false;
  }
  const auto& release = user.lock->release();
  const auto held = fmt::format("{} holds CUDA {}", lock_name(user), release.text());
  if (settings.upgrade) {
    reporter.warn(held + "; leaving it for this command only. `cudaup lock --upgrade` upgrades it");
    return false;
  }
  const bool fits = !user.request.names_a_toolkit() && user.request.releases().holds(release);
  if (fits || user.is_from(Rank::project, WordId::cuda)) {
    return true;
  }
  const auto other = fmt::format("{} from {}", user.words.at("cuda"), user.source_of(WordId::cuda).name);
  if (settings.locked || !user.is_from(Rank::flags, WordId::cuda)) {
    throw Error(Fault::input, held + ", not " + other, "leave that version out, or change the lock with `cudaup lock`");
  }
  reporter.warn(held + "; leaving it for " + other);
  return false;
}

const Selection& locked_selection(const UserRequest& user, const std::string& platform) {
  const auto& lock = user.lock.value();
  const auto* selection = lock.selection_for(platform);
  if (selection == nullptr) {
    auto covered = map_to(lock.selections, [](const Selection& one) { return one.platform; });
    covered.push_back(platform);
    throw Error(Fault::input, lock_name(user) + " does not cover " + platform,
                "add it with `cudaup lock --platforms " + join(covered, ",") + "`");
  }
  // Flags have no say in this: it is between the project's files and the lock.
  const auto words = lock.words_beside(user.project.value().words);
  const auto own = (words == user.words ? user.request : parse_request(words, platform)).on(platform);
  const auto plan = own.names_a_toolkit() ? std::nullopt : plan_within_fixed(own, *selection);
  const bool has_lost_a_component =
      plan && words != lock.request && plan->selection.components.size() != selection->components.size();
  if (!plan || (has_lost_a_component && !lock.has_link_only_libraries) ||
      value_of(words, "pick") != value_of(lock.request, "pick")) {
    throw stale(
        user, "it does not hold what the project asks for: " + (words.empty() ? "the compiler" : as_arguments(words)));
  }
  for (const auto& named : own.platforms) {
    if (lock.selection_for(named) == nullptr) {
      throw stale(user, "it does not cover " + named);
    }
  }
  return *selection;
}

void require_locked_release_fits(const Request& request, const Selection& locked, const UserRequest& user,
                                 const Settings& settings) {
  if (settings.locked) {
    throw Error(Fault::input, fmt::format("{} does not hold all of {}", lock_name(user), as_arguments(user.words)),
                fmt::format("drop --locked, or add that to the lock with `{}`",
                            trim("cudaup lock " + as_arguments(words_to_lock(user)))));
  }
  if (const auto conflict = resolve(request.at(locked.release), {}, Suggest::nothing).conflict) {
    throw against_lock(conflict->as_error(), locked, user);
  }
}

Plan extend_lock(const Request& request, const Selection& locked, const UserRequest& user, Context& context) {
  auto extended = request.at(locked.release);
  extended.kept_labels = locked.library_labels();
  auto result = resolve_one(extended, context, Suggest::nothing, &locked);
  if (!result.plan) {
    throw against_lock(result.conflict.value().as_error(), locked, user);
  }
  for (const auto& component : result.plan->selection.components) {
    if (!locked.can_take({.release = locked.release, .platform = locked.platform, .components = {component}})) {
      throw against_lock(Error(Fault::unsatisfiable, "it has another version of " + short_name(component.name)), locked,
                         user);
    }
  }
  return std::move(*result.plan);
}

}  // namespace cudaup
