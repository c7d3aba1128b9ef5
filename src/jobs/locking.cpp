#include "jobs/locking.hpp"

#include <fmt/format.h>

#include "choose/all_platforms.hpp"
#include "choose/planning.hpp"
#include "choose/source_choice.hpp"
#include "choose/this_machine.hpp"
#include "jobs/compiler_fetching.hpp"
#include "jobs/settling.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "resolve/request_text.hpp"

namespace cudaup {
namespace {

// An upgrade does without a lock that cannot be read, as long as something else says what to lock.
std::optional<Lock> earlier_lock(const Path& path, bool may_do_without) {
  try {
    return Lock::read(path);
  } catch (const Error& error) {
    if (!may_do_without || error.detail == Detail::newer_format) {
      throw;
    }
    return std::nullopt;
  }
}

// A lock serves every filter, so one that a flag turns on is not recorded.
Words without_filters(Words flags, Reporter& reporter) {
  for (const std::string filter : {"link-only", "runtime-only"}) {
    if (flags.contains(filter) && parse_flag(filter, flags.at(filter))) {
      flags.erase(filter);
      reporter.info(fmt::format("the lock serves every filter: give --{} when you install", filter));
    }
  }
  return flags;
}

Layer layers_below_flags(const Words& flags, const Project& project, const std::optional<Lock>& earlier) {
  auto standing = project_layer(project, earlier);
  // These two say the same thing, so a flag for one replaces what an earlier flag said with the other.
  for (const auto& [given, other] :
       {std::pair{WordId::platform, WordId::platforms}, std::pair{WordId::platforms, WordId::platform}}) {
    if (flags.contains(word_with(given).name) && !project.words.contains(word_with(other).name)) {
      standing.forget(other);
    }
  }
  return merge({variable_layer(), standing});
}

// A lock outlives the shell in which it is written, and everyone who reads the project's file takes it to hold.
void require_version_of_file(const UserRequest& user, const Project& project, const Version& release,
                             Reporter& reporter) {
  const auto spec = value_of(project.words, "cuda");
  if (spec.empty() || parse_words({{"cuda", spec}}).releases().holds(release)) {
    return;
  }
  const auto clash = fmt::format("{} says CUDA {}, and {} gives {}", os::display(project.cuda_source), spec,
                                 user.source_of(WordId::cuda).name, release.text());
  if (user.is_from(Rank::variable, WordId::cuda)) {
    throw Error(Fault::input, clash, "unset CUDAUP_CUDA, or change the file");
  }
  reporter.warn(clash + "; the lock overrides the file");
}

class Relocker {
 public:
  Relocker(const UserRequest& user, const std::optional<Lock>& kept, Context& context)
      : user_(user), kept_(kept), context_(context) {}

  // The locked release stays for as long as it fits.
  std::vector<Selection> select() {
    if (kept_ && user_.request.releases().holds(kept_->release())) {
      try {
        auto same_release = user_;
        same_release.request = user_.request.at(kept_->release());
        return select_within(same_release, true);
      } catch (const Error& error) {
        if (error.fault != Fault::unsatisfiable) {
          throw;
        }
      }
    }
    return select_within(user_, false);
  }

 private:
  std::vector<Selection> select_within(const UserRequest& user, bool keeps_release) {
    const auto plan_one = [&](const UserRequest& one) { return plan(one); };
    if (const auto named = platforms_named(user); !named.empty()) {
      return select_for_platforms(user, named, Coverage::every_platform, plan_one, context_.reporter);
    }
    if (keeps_release && kept_.value().request == user_.words) {
      const auto covered = map_to(kept_.value().selections, [](const Selection& one) { return one.platform; });
      return select_for_platforms(user, covered, Coverage::every_platform, plan_one, context_.reporter);
    }
    Strings usual;
    for (const auto& platform : platforms()) {
      if (platform.locked_by_default) {
        usual.push_back(platform.name);
      }
    }
    return select_for_platforms(user, usual, Coverage::those_that_work, plan_one, context_.reporter);
  }

  Plan plan(UserRequest user) {
    if (!kept_) {
      return choice_of(decide(user, {}, Purpose::versions_only, context_)).plan;
    }
    auto& request = user.request;
    const auto* locked = kept_->selection_for(request.platform);
    const bool is_as_released = kept_->format < stored_format && kept_->request == user_.words;
    if (auto unchanged =
            locked != nullptr ? (is_as_released ? plan_within_fixed : plan_within)(request, *locked) : std::nullopt;
        unchanged && unchanged->selection.left_out.empty()) {
      return std::move(*unchanged);
    }
    request.kept_labels = (locked != nullptr ? *locked : kept_->selections.front()).library_labels();
    // A library's archive is made for one CUDA major, so the locked archives stand only while the release does.
    const auto* exact = request.releases().single();
    const bool keeps_archives = locked != nullptr && exact != nullptr && exact->text() == locked->release.text();
    auto result = resolve_one(request, context_, Suggest::nearest, keeps_archives ? locked : nullptr);
    if (result.conflict) {
      throw conflict_error(*result.conflict, user, request, context_);
    }
    return std::move(result.plan.value());
  }

  const UserRequest& user_;
  const std::optional<Lock>& kept_;
  Context& context_;
};

bool has_the_same_components(const Lock& lock, const Lock& other) {
  return std::ranges::equal(lock.selections, other.selections, [](const Selection& a, const Selection& b) {
    return a.release == b.release && std::ranges::equal(a.components, b.components, &Component::same_version);
  });
}

}  // namespace

WrittenLock update_lock(const Words& flags, bool upgrade, Context& context) {
  const auto project = Project::find(context.folder).value_or(Project{.folder = context.folder});
  const auto path = project.folder / lock_file;
  const auto earlier = earlier_lock(path, upgrade && !(flags.empty() && project.words.empty()));
  context.servers().set_patience(Servers::Patience::for_all);
  if (upgrade) {
    context.loader().distrust_listings();
  }

  const auto below = layers_below_flags(flags, project, earlier);
  auto user =
      request_over(Layer::from_flags(settled_words(without_filters(flags, context.reporter), below, context)), below);
  require_no_machine_words(user.request, user.words, "a lock");
  Lock lock{user.words, project.words};
  lock.keeps_static_libraries = earlier && earlier->keeps_static_libraries && !user.request.static_libraries;
  lock.has_link_only_libraries = (earlier && earlier->has_link_only_libraries && !flags.contains("link-only")) ||
                                 ((flags.contains("link-only") || flags.contains(for_key)) &&
                                  request_over(Layer::from_flags(flags), below).adds_every_library());
  if (lock.has_link_only_libraries) {
    user.request.add_incidental_libraries();
  }

  const bool keeps_versions = earlier && !upgrade && value_of(earlier->request, "pick") == value_of(user.words, "pick");
  const auto kept = keeps_versions ? earlier : std::nullopt;
  lock.selections = Relocker(user, kept, context).select();
  require_version_of_file(user, project, lock.release(), context.reporter);
  // A lock of an earlier format goes on giving exactly what it gave, until something in it must change.
  if (kept && kept->format < stored_format && kept->request == lock.request && kept->project == lock.project &&
      has_the_same_components(*kept, lock)) {
    return {*kept, path, false};
  }

  for (auto& selection : lock.selections) {
    const auto request = user.request.on(selection.platform);
    pin_all_sources(selection, kept ? kept->selection_for(selection.platform) : nullptr, request, context);
    if (const auto compiler = compiler_to_lock(request, selection,
                                               kept ? kept->compiler_for(selection.platform) : std::nullopt, context)) {
      lock.compilers[selection.platform] = compiler->word();
    }
  }
  const bool is_changed = !earlier || earlier->text() != lock.text();
  if (is_changed) {
    os::replace_file(path, lock.text());
  }
  return {lock, path, is_changed};
}

}  // namespace cudaup
