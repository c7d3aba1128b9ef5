#include "store/installed.hpp"

#include "os/files.hpp"
#include "store/adopted.hpp"

namespace cudaup {
namespace {

struct Named {
  Version release;
  std::string name;
};

// By release, and within one the release's own tree first and adopted ones last.
std::vector<Named> names_in(const Home& home, bool or_adopted, bool oldest_first) {
  auto names = os::list_folder(home.toolkits());
  if (or_adopted) {
    const auto others = adopted_names(home);
    names.insert(names.end(), others.begin(), others.end());
  }
  std::vector<Named> result;
  for (auto& name : names) {
    if (auto release = release_in_name(name)) {
      result.push_back({std::move(*release), std::move(name)});
    }
  }
  std::stable_sort(result.begin(), result.end(), [&](const Named& a, const Named& b) {
    return oldest_first ? a.release < b.release : a.release > b.release;
  });
  return result;
}

bool has_newer_libraries(const Selection& one, const Selection& other) {
  const auto labels = [](const Selection& selection) {
    return map_to(selection.components, [](const Component& c) { return Version::parse(c.manifest.label); });
  };
  return one.components.size() == other.components.size() && labels(one) > labels(other);
}

// `other` was found first, so its release is the preferred one.
bool is_better(const Match& one, const Match& other) {
  const auto& selection = one.plan.selection;
  return selection.release == other.plan.selection.release ? has_newer_libraries(selection, other.plan.selection)
                                                           : !one.plan.doubtful;
}

}  // namespace

std::string release_tree_name(const Selection& selection, const std::string& native_platform) {
  return selection.release.text() + (selection.platform == native_platform ? "" : "-" + selection.platform);
}

std::string keyed_tree_name(const Selection& selection) {
  return selection.release.text() + "-" + selection.key().substr(0, 10);
}

std::optional<Version> release_in_name(std::string_view name) {
  return Version::try_parse(name.substr(0, name.find('-')));
}

bool is_meant(const std::string& spec, const std::string& name) {
  const auto release = release_in_name(name);
  return spec.find('-') != std::string::npos ? lower(spec) == name
                                             : release && VersionRange::parse(spec).holds(*release);
}

std::optional<Toolkit> toolkit_named(const Home& home, const std::string& name) {
  if (!release_in_name(name) || name.find_first_of("/\\") != std::string::npos) {
    return std::nullopt;
  }
  auto toolkit = Toolkit::open(home.toolkits() / name);
  return toolkit ? toolkit : open_adopted(home, name);
}

std::vector<Toolkit> installed_toolkits(const Home& home, Reporter& reporter) {
  std::vector<Toolkit> toolkits;
  for (const auto& [release, name] : names_in(home, true, false)) {
    try {
      if (auto toolkit = toolkit_named(home, name)) {
        toolkits.push_back(std::move(*toolkit));
      }
    } catch (const Error& error) {
      reporter.warn(error.summary() + "; " + error.hint);
    }
  }
  return toolkits;
}

std::optional<Match> match(const Request& request, Toolkit toolkit) {
  auto plan = plan_within(request, toolkit.selection);
  return plan ? std::optional(Match{std::move(toolkit), std::move(*plan)}) : std::nullopt;
}

std::optional<Match> find_installed(const Home& home, const Request& request, bool or_adopted) {
  std::optional<Match> best;
  for (const auto& [release, name] : names_in(home, or_adopted, request.oldest)) {
    if (best && !best->plan.doubtful && release != best->toolkit.selection.release) {
      break;
    }
    std::optional<Toolkit> toolkit;
    try {
      toolkit = request.cuda.holds(release) ? toolkit_named(home, name) : std::nullopt;
    } catch (const Error& error) {
      // A toolkit with a damaged receipt is absent, and installing it again replaces it.
      if (error.fault != Fault::integrity) {
        throw;
      }
    }
    auto found = toolkit ? match(request, std::move(*toolkit)) : std::nullopt;
    if (found && (!best || is_better(*found, *best))) {
      best = std::move(found);
    }
  }
  return best;
}

}  // namespace cudaup
