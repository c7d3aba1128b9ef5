#include "cli/planning.hpp"

#include <fmt/format.h>

#include "catalog/releases.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

Error conflict_error(const Session& session, const Asked& asked, Conflict conflict) {
  if (conflict.nearest) {
    // The suggestion says "auto" where the user did.
    for (const auto& name : machine_words(asked.words)) {
      if (value_of(*conflict.nearest, name) == value_of(asked.request.words, name) &&
          conflict.nearest->contains(name)) {
        (*conflict.nearest)[name] = asked.words.at(name);
      }
    }
  }
  const auto& command = session.arguments.command;
  const bool takes_request = contains(Strings{"resolve", "install", "use", "lock"}, command);
  return conflict.as_error(command == "action" ? "" : "cudaup " + (takes_request ? command : "install") + " ");
}

// The built-in releases stand in for a missing listing, so a wrong address would end at the oldest, which need no
// manifest.
void require_some_manifest(Session& session) {
  const auto& manifests = session.loader().catalog().manifests;
  const auto& listings = session.loader().catalog().listings;
  const auto is_found = [](const auto& entry) { return entry.second != nullptr; };
  const auto is_listed = [](const auto& entry) { return !entry.second.empty(); };
  if (manifests.contains({toolkit_product, release_facts().newest().text()}) && !any(manifests, is_found) &&
      !any(listings, is_listed)) {
    const auto& origin = session.mirrors().origins.front();
    throw Error(Fault::unsatisfiable, "there are no CUDA releases at " + origin.locate(""),
                "a mirror is the address or folder that has cuda/redist under it; check --mirror and CUDAUP_MIRROR")
        .because("it has no cuda/redist/redistrib_<release>.json");
  }
}

// A request with no wishes must end in a toolkit: what this machine cannot have is given up, with a warning.
Resolution resolve_for_this_machine(Session& session, const Asked& asked) {
  auto result = resolve_one(session, request_for_this_machine(session, asked));
  if (!result.conflict || !result.conflict->nearest) {
    return result;
  }
  const auto warning = "no release suits all of this machine: " + join(result.conflict->reasons, "; ");
  result = resolve_one(session, Request::parse(*result.conflict->nearest, native_platform()));
  if (result.plan) {
    result.plan->warnings.push_back(warning);
  }
  return result;
}

// A compiler belongs to one system, and a cross target to Linux.
Request for_platform(const Asked& asked, const std::string& platform) {
  auto words = asked.request.words;
  words["platform"] = platform;
  const bool is_windows = platform.starts_with("windows");
  if (!asked.request.compilers.empty() && (asked.request.compilers.front().family == "msvc") != is_windows) {
    words.erase("host-compiler");
  }
  if (is_windows) {
    words.erase("target");
    words.erase("compat");
  }
  return Request::parse(words, platform);
}

}  // namespace

std::vector<Resolution> resolve_all(Session& session, const std::vector<const Request*>& requests, Suggest suggest) {
  auto& loader = session.loader();
  std::vector<Resolution> results(requests.size());
  std::vector<bool> is_final(requests.size());
  while (true) {
    std::set<ManifestId> assumed;
    bool lacks_release = false;
    // A missing listing is fetched at once, since every answer so far is a guess without it.
    for (std::size_t i = 0; i < requests.size() && !any(assumed, [](const ManifestId& id) { return id.is_listing(); });
         ++i) {
      if (!is_final[i]) {
        results[i] = resolve(*requests[i], loader.catalog(), suggest);
        assumed.insert(results[i].assumed.begin(), results[i].assumed.end());
        is_final[i] = results[i].assumed.empty();
      }
      lacks_release |= results[i].conflict && results[i].conflict->no_such_release;
    }
    if (!assumed.empty() && loader.load(assumed)) {
      continue;
    }
    // The release may have come out since the listing was cached.
    if (!lacks_release || !loader.distrust_listings()) {
      require_some_manifest(session);
      return results;
    }
    is_final.assign(requests.size(), false);
  }
}

Resolution resolve_one(Session& session, const Request& request) {
  return std::move(resolve_all(session, {&request}).front());
}

Search resolve_asked(Session& session, const Asked& asked) {
  auto result = asked.has_wishes() ? resolve_one(session, asked.request) : resolve_for_this_machine(session, asked);
  if (result.conflict) {
    throw conflict_error(session, asked, *result.conflict);
  }
  return {std::move(result.plan), std::move(result.passed_over)};
}

std::optional<Plan> locked_plan(Session& session, const Asked& asked) {
  const bool is_required = session.arguments.flag("locked");
  if (!asked.lock || !asked.project) {
    if (is_required) {
      throw Error(Fault::input, "--locked needs a cudaup.lock, and there is none here", "write one with `cudaup lock`");
    }
    return std::nullopt;
  }
  if (session.arguments.flag("upgrade") && !is_required) {
    return std::nullopt;
  }
  const auto& lock = *asked.lock;
  const auto* selection = find_first(lock.selections, [&](const Selection& one) {
    const auto* platform = platform_at(asked.request.platform, one.release);
    return platform != nullptr && platform->name == one.platform;
  });
  auto plan =
      selection != nullptr ? plan_within(for_platform(asked, asked.request.platform), *selection) : std::nullopt;
  // Flags may take a part of the lock. A changed project file must still mean all of it.
  if (plan && (names_content(asked.flags) || plan->selection.key() == selection->key()) &&
      value_of(asked.words, "pick") == value_of(lock.request, "pick")) {
    return plan;
  }
  const auto problem = fmt::format(
      "{} {}", os::display(asked.project->folder / lock_file),
      selection == nullptr ? "does not cover " + asked.request.platform : "is stale: it does not fit the request");
  if (is_required) {
    throw Error(
        Fault::input, problem,
        selection == nullptr ? "add it with `cudaup lock --platforms`" : "bring it up to date with `cudaup lock`");
  }
  if (!asked.lock_is_current() || selection == nullptr) {
    session.console.warn(problem + "; going on without it. `cudaup lock` brings it up to date");
  }
  return std::nullopt;
}

void warn_of(Session& session, const Plan& plan) {
  for (const auto& warning : plan.warnings) {
    session.console.warn(warning);
  }
}

void require_complete(const Plan& plan) {
  if (!plan.is_complete()) {
    throw Error(
        Fault::network,
        fmt::format("the manifests for CUDA {} are not cached, and cudaup is offline", plan.selection.release.text()),
        "drop --offline and CUDAUP_OFFLINE, or name a folder with --mirror");
  }
}

Strings platforms_asked(const Asked& asked, const Strings& otherwise) {
  Strings names;
  for (const auto& spelling : split(value_of(asked.words, "platforms"), ",; \n")) {
    add_once(names, platform_name(spelling));
  }
  if (names.empty() && asked.words.contains("platform")) {
    names.push_back(asked.request.platform);
  }
  return names.empty() ? otherwise : names;
}

std::vector<Selection> select_for_platforms(Session& session, const Asked& asked, const Strings& platforms,
                                            bool may_skip) {
  auto requests = map_to(platforms, [&](const std::string& platform) { return for_platform(asked, platform); });
  for (bool is_first_round = true;; is_first_round = false) {
    auto results = resolve_all(session, map_to(requests, [](const Request& request) { return &request; }));
    const bool some_work = any(results, [](const Resolution& result) { return result.plan.has_value(); });
    std::vector<Request> kept;
    std::vector<Plan> plans;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (auto& plan = results[i].plan) {
        require_complete(*plan);
        plans.push_back(std::move(*plan));
        kept.push_back(std::move(requests[i]));
      } else if (const auto error = conflict_error(session, asked, results[i].conflict.value());
                 may_skip && some_work && is_first_round) {
        session.console.warn(fmt::format("leaving out {}: {}", requests[i].platform, error.summary()));
      } else {
        throw platforms.size() > 1 ? error.within("cannot cover " + requests[i].platform) : error;
      }
    }
    const auto releases = map_to(plans, [](const Plan& plan) { return plan.selection.release; });
    const auto [oldest, newest] = std::minmax_element(releases.begin(), releases.end());
    if (*oldest == *newest) {
      std::for_each(plans.begin(), plans.end(), [&](const Plan& plan) { warn_of(session, plan); });
      return map_to(plans, [](const Plan& plan) { return plan.selection; });
    }
    // Each platform goes as far as the one that is furthest behind, until they meet.
    const auto bound = asked.request.oldest ? ">=" + newest->text() : "<=" + oldest->text();
    requests = map_to(kept, [&](const Request& request) {
      auto words = request.words;
      words["cuda"] = request.cuda.is_open() ? bound : request.cuda.text() + "," + bound;
      return Request::parse(words, request.platform);
    });
  }
}

}  // namespace cudaup
