#include "request/infer/inference.hpp"

#include "catalog/releases.hpp"

namespace cudaup {

bool overlap(const VersionRange& one, const VersionRange& other) {
  auto releases = map_to(release_facts().releases, [](const auto& row) { return row.since; });
  append(releases, {one.anchor(), other.anchor()});  // Either may be newer than this program.
  return std::ranges::any_of(releases, [&](const Version& release) {
    return release.size() > 0 && one.holds(release) && other.holds(release);
  });
}

void Inference::need(Need added) {
  auto* known = find_first(needs, [&](const Need& one) { return one.component == added.component; });
  if (known == nullptr) {
    needs.push_back(std::move(added));
    return;
  }
  if (known->version && added.version && !known->version_is_a_hint && !added.version_is_a_hint &&
      (*known->version)[0] != (*added.version)[0]) {
    throw Error(Fault::unsatisfiable, "two versions of " + added.component + " are needed", "make a toolkit for each")
        .because(known->why)
        .because(added.why);
  }
  // A later version of a library serves what was built for an earlier one.
  const auto rank = [](const Need& need) { return std::tuple(need.version && !need.version_is_a_hint, need.version); };
  if (rank(added) > rank(*known)) {
    known->version = added.version;
    known->version_is_a_hint = added.version_is_a_hint;
  }
  // Sources that use a framework's library get the framework's copy too. A program must find its own.
  const auto is_a_programs = [](const Need& need) {
    return need.presence == ComponentRequest::Presence::required && !need.needs_only_stubs;
  };
  known->needs_only_stubs =
      (known->needs_only_stubs || added.needs_only_stubs) && !is_a_programs(*known) && !is_a_programs(added);
  known->presence = std::max(known->presence, added.presence);
  known->needs_static |= added.needs_static;
  known->versions = known->versions.within(added.versions);
  if (known->static_alternative.empty()) {
    known->static_alternative = added.static_alternative;
  }
}

void Inference::claim(ReleaseClaim added) {
  for (const auto& known : claims) {
    const auto series_of = [](const ReleaseClaim& one) { return one.preferred.anchor().series(); };
    if (!overlap(known.accepted, added.accepted) ||
        (known.is_firm && added.is_firm && series_of(known) != series_of(added))) {
      throw Error(Fault::unsatisfiable, "no single CUDA release fits everything that --for names",
                  "make a toolkit for each; within one environment, give a version, or name a framework as in --for "
                  "python:torch")
          .because(known.why)
          .because(added.why);
    }
  }
  const auto is_the_same = [&](const ReleaseClaim& known) { return known.preferred.text() == added.preferred.text(); };
  if (added.is_firm || std::ranges::none_of(claims, is_the_same)) {
    claims.push_back(std::move(added));
  }
}

void Inference::add(Inference other) {
  const bool needs_nothing = needs.empty();
  for (auto& added : other.needs) {
    need(std::move(added));
  }
  for (auto& added : other.claims) {
    claim(std::move(added));
  }
  if (!platform.empty() && !other.platform.empty() && platform != other.platform) {
    throw Error(Fault::unsatisfiable, "--for names programs for both " + platform + " and " + other.platform,
                "make a toolkit for each");
  }
  append(bounds, other.bounds);
  expectations.add(other.expectations);
  append(notes, other.notes);
  only_loads_libraries = (needs_nothing || only_loads_libraries) && other.only_loads_libraries;
  has_sources |= other.has_sources;
  python_folder = is_python() ? python_folder : other.python_folder;
  append(frameworks, other.frameworks);
  platform = platform.empty() ? other.platform : platform;
  for (const auto& stem : other.loaded) {
    add_once(loaded, stem);
  }
  append(libraries, other.libraries);
  append(imports, other.imports);
}

}  // namespace cudaup
