#include "app/locking.hpp"

#include "app/all_platforms.hpp"
#include "app/compiler_fetching.hpp"
#include "app/pinning.hpp"
#include "app/planning.hpp"
#include "app/sources.hpp"
#include "app/this_machine.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"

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

UserRequest request_to_lock(const Words& flags, const Project& project, const std::optional<Lock>& earlier) {
  auto standing = earlier ? earlier->words_beside(project.words) : project.words;
  // These two say the same thing, so a flag for one replaces what an earlier flag said with the other.
  for (const auto& [given, other] : {std::pair{"platform", "platforms"}, std::pair{"platforms", "platform"}}) {
    if (flags.contains(given) && !project.words.contains(other)) {
      standing.erase(other);
    }
  }
  auto words = flags;
  if (const auto spec = os::variable("CUDAUP_CUDA")) {
    words.emplace("cuda", *spec);
  }
  words.insert(standing.begin(), standing.end());
  auto user = request_from(words, {Layer::flags, "the command line"});
  for (auto& [name, source] : user.sources) {
    if (!flags.contains(name)) {
      const bool is_in_file = value_of(project.words, name) == words.at(name);
      const auto& own_file = name == "cuda" ? project.cuda_source : project.words_file;
      source = {Layer::project, os::display(is_in_file ? own_file : project.folder / lock_file)};
    }
  }
  return user;
}

class Relocker {
 public:
  Relocker(const UserRequest& user, const std::optional<Lock>& kept, Context& context)
      : user_(user), kept_(kept), context_(context) {}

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
    const auto plan_one = [&](const UserRequest& one) {
      auto pinned = plan(one);
      settle_sources(pinned.selection, kept_ ? kept_->selection_for(one.request.platform) : nullptr);
      return pinned;
    };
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

  // A component keeps its source for as long as it keeps its version and its filter.
  void settle_sources(Selection& selection, const Selection* locked) {
    if (kept_) {
      auto unchanged = locked != nullptr ? *locked : Selection{};
      std::erase_if(unchanged.components, [&](const Component& own) {
        return std::ranges::none_of(selection.components, [&](const Component& now) {
          return now.same_place(own) && now.filter == own.filter;
        });
      });
      for (auto& component : selection.components) {
        component.take_source_of({});
      }
      choose_sources(selection, &unchanged, {}, context_);
    }
    pin_link_parts(selection, context_);
  }

  Plan plan(UserRequest user) {
    if (!kept_) {
      return choice_of(decide(user, {}, Purpose::copy, context_)).plan;
    }
    auto& request = user.request;
    const auto* locked = kept_->selection_for(request.platform);
    if (auto unchanged = locked != nullptr ? plan_within(request, *locked) : std::nullopt;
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

}  // namespace

WrittenLock update_lock(const Words& flags, bool upgrade, Context& context) {
  const auto project = Project::find(context.folder).value_or(Project{.folder = context.folder});
  const auto path = project.folder / lock_file;
  const auto earlier = earlier_lock(path, upgrade && !(flags.empty() && project.words.empty()));
  const auto user = request_to_lock(settled_words(flags, context), project, earlier);
  require_no_machine_words(user.request, user.words, "a lock");
  if (upgrade) {
    context.loader().distrust_listings();
  }
  const bool keeps_versions = earlier && !upgrade && value_of(earlier->request, "pick") == value_of(user.words, "pick");
  const auto kept = keeps_versions ? earlier : std::nullopt;
  Lock lock{user.words, project.words, Relocker(user, kept, context).select()};
  for (const auto& selection : lock.selections) {
    const auto request = user.request.on(selection.platform);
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
