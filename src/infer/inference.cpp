#include "infer/inference.hpp"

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
  const bool has_two_versions =
      !known->version.empty() && !added.version.empty() && !known->version_is_a_hint && !added.version_is_a_hint;
  if (has_two_versions && Version::parse(known->version)[0] != Version::parse(added.version)[0]) {
    throw Error(Fault::unsatisfiable, "two versions of " + added.component + " are needed", "make a toolkit for each")
        .because(known->why)
        .because(added.why);
  }
  known->is_optional &= added.is_optional;
  if (added.version.size() > known->version.size()) {
    known->version = added.version;
    known->version_is_a_hint = added.version_is_a_hint;
  }
}

void Inference::claim(ReleaseClaim added) {
  for (const auto& known : claims) {
    const auto series_of = [](const ReleaseClaim& one) { return one.preferred.anchor().series(); };
    if (!overlap(known.accepted, added.accepted) ||
        (known.is_firm && added.is_firm && series_of(known) != series_of(added))) {
      throw Error(Fault::unsatisfiable, "no one CUDA release serves all that --for names",
                  "install builds for the same CUDA, or make a toolkit for each")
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
  for (auto& added : other.needs) {
    need(std::move(added));
  }
  for (auto& added : other.claims) {
    claim(std::move(added));
  }
  if (!processor.empty() && !other.processor.empty() && processor != other.processor) {
    throw Error(Fault::unsatisfiable, "--for names programs for both " + processor + " and " + other.processor,
                "make a toolkit for each");
  }
  builds |= other.builds;
  is_python |= other.is_python;
  needs_static |= other.needs_static;
  processor = processor.empty() ? other.processor : processor;
  for (const auto& stem : other.loaded) {
    add_once(loaded, stem);
  }
  append(libraries, other.libraries);
}

}  // namespace cudaup
