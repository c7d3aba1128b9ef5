#include "app/installed_choice.hpp"

#include "activate/switching.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "toolkit/adopted.hpp"
#include "toolkit/installed.hpp"

namespace cudaup {
namespace {

enum class Claim : std::uint8_t { equal, last_resort, none };

// What a lock or a bundle says of its archives holds only where it was said.
Claim claim_of(const Toolkit& toolkit, const UserRequest& user, Context& context) {
  const auto& standing = toolkit.standing;
  switch (standing.vouched_by) {
    case Standing::Voucher::manifests:
      return Claim::equal;
    case Standing::Voucher::lock:
      return Claim::none;
    case Standing::Voucher::bundle:
      if (standing.folder.empty()) {
        return user.project ? Claim::last_resort : Claim::equal;
      }
      if (os::is_within(context.folder, standing.folder)) {
        return Claim::equal;
      }
      return user.project ? Claim::none : Claim::last_resort;
    case Standing::Voucher::unknown:
      break;
  }
  // Format 1 gave a lock's tree the same kind of name as one for a request that clashed with the release's own.
  const bool may_be_a_locks = !toolkit.is_adopted && toolkit.name == keyed_tree_name(toolkit.selection);
  return !may_be_a_locks || context.manifests_at_hand_confirm(toolkit.selection) ? Claim::equal : Claim::none;
}

std::vector<Version> labels_of(const Selection& selection) {
  return map_to(selection.components,
                [](const Component& component) { return Version::parse(component.manifest.label); });
}

struct Candidate {
  Claim claim;
  Match match;

  [[nodiscard]] auto fit() const { return std::tuple(claim, match.looseness, match.plan.doubtful); }
  [[nodiscard]] const Selection& selection() const { return match.plan.selection; }
};

// Of two trees of one release, that with the newer libraries.
void prefer_newer_libraries(std::vector<Candidate>& candidates) {
  for (auto& other : candidates) {
    auto& best = candidates.front();
    const bool is_like = other.fit() == best.fit() && other.selection().release == best.selection().release &&
                         other.selection().components.size() == best.selection().components.size();
    if (is_like && labels_of(other.selection()) > labels_of(best.selection())) {
      std::swap(best, other);
    }
  }
}

// Going from the oldest up, each tree takes over unless it yields to the one that serves so far.
void let_newer_trees_yield(std::vector<Candidate>& candidates) {
  const auto fit = candidates.front().fit();
  const auto end = std::ranges::find_if(candidates, [&](const Candidate& other) { return other.fit() != fit; });
  auto serving = end - 1;
  for (auto newer = serving; newer != candidates.begin();) {
    --newer;
    if (!contains(newer->match.toolkit.standing.yields_to, serving->match.toolkit.name)) {
      serving = newer;
    }
  }
  std::rotate(candidates.begin(), serving, serving + 1);
}

}  // namespace

std::optional<Match> match(const Toolkit& toolkit, const Request& request, const UserRequest& user, Purpose purpose) {
  auto reading = request;
  int looseness = 0;
  const auto attempt = [&]() -> std::optional<Match> {
    auto plan = plan_within(reading, toolkit.selection);
    return plan ? std::optional(Match{toolkit, std::move(*plan), looseness}) : std::nullopt;
  };
  if (auto found = attempt(); found || purpose == Purpose::install) {
    return found;
  }
  if (!user.names("no-static") && reading.filter == Filter::none) {
    reading.filter = Filter::no_static;
    looseness = 1;
    if (auto found = attempt()) {
      return found;
    }
  }
  if (purpose == Purpose::run) {
    return std::nullopt;
  }
  if (!user.names("components")) {
    reading.components.clear();
  }
  looseness = 2;
  reading.filter = Filter::runtime_only;
  reading.link_only = false;
  if (auto found = attempt()) {
    return found;
  }
  reading.filter = Filter::no_static;
  reading.link_only = true;
  return user.names("runtime-only") ? std::nullopt : attempt();
}

std::vector<Match> installed_matches(const Request& request, const UserRequest& user, Purpose purpose,
                                     Context& context) {
  if (!context.home) {
    return {};
  }
  std::vector<Candidate> candidates;
  for (const auto& toolkit : toolkits_within(*context.home, request.releases())) {
    auto found =
        toolkit.is_adopted && purpose == Purpose::install ? std::nullopt : match(toolkit, request, user, purpose);
    if (const auto claim = found ? claim_of(toolkit, user, context) : Claim::none; claim != Claim::none) {
      candidates.push_back({claim, std::move(found.value())});
    }
  }
  if (candidates.empty()) {
    return {};
  }
  if (request.oldest) {
    std::ranges::stable_sort(candidates, {}, [](const Candidate& candidate) { return candidate.selection().release; });
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::fit);
  prefer_newer_libraries(candidates);
  if (!user.names("components") || request.components.empty()) {
    let_newer_trees_yield(candidates);
  }
  std::vector<Match> matches;
  matches.reserve(candidates.size());
  for (auto& candidate : candidates) {
    matches.push_back(std::move(candidate.match));
  }
  return matches;
}

std::vector<Toolkit> foreign_toolkits() {
  std::vector<Toolkit> found;
  const auto* platform = own_platform();
  if (platform == nullptr) {
    return found;
  }
  for (const auto& place : usual_toolkit_places(deactivated(os::environment()))) {
    if (auto toolkit = os::status(place / records_folder) ? std::nullopt : describe_foreign(place, platform->name)) {
      found.push_back(std::move(*toolkit));
    }
  }
  return found;
}

Toolkit foreign_toolkit_in(const Path& root) {
  const auto* platform = own_platform();
  auto toolkit = describe_foreign(root, platform != nullptr ? platform->name : platform_name(native_platform()));
  if (!toolkit) {
    throw Error(Fault::input, os::display(root) + " does not hold a CUDA toolkit",
                "name the folder that has bin and include in it")
        .because("it has no version.json, version.txt or include/cuda.h that tells a release");
  }
  return std::move(*toolkit);
}

}  // namespace cudaup
