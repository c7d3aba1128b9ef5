#include "choose/all_platforms.hpp"

#include <fmt/format.h>

#include "choose/planning.hpp"

namespace cudaup {
namespace {

struct Planned {
  UserRequest user;
  Plan plan;
};

std::vector<Planned> plan_each(const std::vector<UserRequest>& requests, Coverage coverage, const PlanOne& plan_one,
                               Reporter& reporter) {
  std::vector<Planned> planned;
  std::vector<std::pair<std::string, Error>> failures;
  for (const auto& user : requests) {
    try {
      planned.push_back({user, plan_one(user)});
      require_complete(planned.back().plan);
    } catch (const Error& error) {
      if (error.fault != Fault::unsatisfiable) {
        throw;
      }
      failures.emplace_back(user.request.platform, error);
    }
  }
  for (const auto& [platform, error] : failures) {
    if (coverage == Coverage::every_platform || planned.empty()) {
      throw requests.size() > 1 ? error.within("cannot cover " + platform) : error;
    }
    reporter.warn(fmt::format("leaving out {}: {}", platform, error.summary()));
  }
  return planned;
}

}  // namespace

Strings platforms_named(const UserRequest& user) {
  auto names = user.request.platforms;
  const bool flag_goes_first =
      user.is_from(Rank::flags, WordId::platforms) && !user.is_from(Rank::flags, WordId::platform);
  if (user.is_from(Rank::flags, WordId::platform) && !user.is_from(Rank::flags, WordId::platforms)) {
    names.clear();
  }
  if (user.names(WordId::platform) && !flag_goes_first) {
    add_once(names, user.request.platform);
  }
  return names;
}

UserRequest request_on(UserRequest user, const std::string& platform) {
  user.request = user.request.on(platform);
  user.note_word(WordId::platform, platform, {Rank::flags, "the command line"});
  return user;
}

std::vector<Selection> select_for_platforms(const UserRequest& user, const Strings& platforms, Coverage coverage,
                                            const PlanOne& plan_one, Reporter& reporter) {
  const auto& compilers = user.request.compilers;
  const auto keeps_compiler = [&](const std::string& platform) { return !user.request.on(platform).compilers.empty(); };
  if (!compilers.empty() && std::ranges::none_of(platforms, keeps_compiler)) {
    throw Error(Fault::unsatisfiable,
                fmt::format("nvcc does not work with {} on {}", compilers.front().family, join(platforms, " or ")),
                "name another compiler or platform");
  }
  auto planned = plan_each(map_to(platforms, [&](const std::string& name) { return request_on(user, name); }), coverage,
                           plan_one, reporter);
  while (true) {
    const auto releases = map_to(planned, [](const Planned& one) { return one.plan.selection.release; });
    const auto [oldest, newest] = std::ranges::minmax(releases);
    if (oldest == newest) {
      break;
    }
    // Each platform goes as far as the one that is furthest behind, until they meet.
    const auto bound = VersionRange::parse(user.request.oldest ? ">=" + newest.text() : "<=" + oldest.text());
    auto bounded = map_to(planned, [](const Planned& one) { return one.user; });
    for (auto& one : bounded) {
      one.request.cuda = one.request.releases().within(bound);
    }
    planned = plan_each(bounded, Coverage::every_platform, plan_one, reporter);
  }
  for (const auto& one : planned) {
    warn_of(one.plan, reporter);
  }
  return map_to(planned, [](const Planned& one) { return one.plan.selection; });
}

}  // namespace cudaup
