#include "request/infer/planned_packages.hpp"

#include <fmt/format.h>

#include "resolve/spec.hpp"

namespace cudaup {
namespace {

bool is_package_of(const FrameworkFacts::Row& framework, const PythonPackage& package) {
  return package.manager == PythonPackage::Manager::conda
             ? contains(framework.conda_packages, package.name)
             : matches_any(package.name, framework.distributions) || package.name == framework.with_cuda_extra;
}

// The newest version that is known and that the range holds, as pip would take it.
std::optional<Version> version_taken(const FrameworkFacts::Row& framework, const VersionRange& versions) {
  if (const auto* exact = versions.single(); exact != nullptr && exact->size() > 1) {
    return *exact;
  }
  constexpr int most_minors = 40;
  for (auto major = static_cast<int>(framework.newest[0]); major > 0; --major) {
    for (int minor = most_minors; minor >= 0; --minor) {
      auto series = Version::parse(fmt::format("{}.{}", major, minor));
      if (framework.build_of(series) != nullptr &&
          (versions.holds(series) || versions.holds(series.newest()) ||
           (versions.anchor().series() == series.text() && versions.holds(versions.anchor())))) {
        return series;
      }
    }
  }
  return std::nullopt;
}

class PlanReader {
 public:
  explicit PlanReader(Dependencies dependencies) : notes_(std::move(dependencies.unread)) {
    packages_.all = std::move(dependencies.packages);
  }

  Inference read(const FrameworkFacts::Row* chosen, const Intent& intent) {
    for (const auto& framework : framework_facts().frameworks) {
      for (const auto& package : requests_for(framework)) {
        read_framework(framework, package);
      }
    }
    auto inference = python_needs(packages_, chosen, intent);
    append(inference.notes, notes_);
    return inference;
  }

 private:
  // Requirements that one version can meet together are one request.
  [[nodiscard]] std::vector<PythonPackage> requests_for(const FrameworkFacts::Row& framework) const {
    std::vector<PythonPackage> requests;
    for (const auto& package : packages_.all) {
      if (!is_package_of(framework, package)) {
        continue;
      }
      const auto is_looser_than = [](const PythonPackage& loose, const PythonPackage& other) {
        const auto* exact = other.versions.single();
        return loose.name == other.name && loose.extras == other.extras &&
               (!loose.names_its_build() || loose.cuda == other.cuda) && loose.versions.single() == nullptr &&
               (exact == nullptr || loose.versions.holds(*exact));
      };
      auto* known = find_first(requests, [&](const PythonPackage& one) {
        return is_looser_than(one, package) || is_looser_than(package, one);
      });
      if (known == nullptr) {
        requests.push_back(package);
        continue;
      }
      const auto loose = is_looser_than(*known, package) ? std::exchange(*known, package) : package;
      known->versions = known->versions.single() != nullptr ? known->versions : known->versions.within(loose.versions);
    }
    return requests;
  }

  // The release that CUDA's own packages pin, if they pin only one series.
  [[nodiscard]] std::optional<Version> pinned_release() const {
    std::optional<Version> release;
    for (const auto& package : packages_.all) {
      const auto* exact = is_cuda_itself(package) ? package.versions.single() : nullptr;
      if (exact == nullptr || exact->size() < 2) {
        continue;
      }
      if (release && release->series() != exact->series()) {
        return std::nullopt;
      }
      const bool is_whole = package.name == framework_facts().toolkit_wheel;
      release = is_whole ? read_release(exact->text()) : release.value_or(Version::parse(exact->series()));
    }
    return release;
  }

  [[nodiscard]] bool pins_a_major() const {
    return std::ranges::any_of(packages_.all,
                               [](const PythonPackage& one) { return is_cuda_itself(one) && !one.versions.is_open(); });
  }

  void read_framework(const FrameworkFacts::Row& framework, PythonPackage package) {
    if (!framework.builds_extensions) {
      package = {package.name, package.versions, package.manager, {}, false, package.extras, package.where};
      package.take_build_from(package.name + " " + join(package.extras, " "));
    }
    const bool lacks_its_extra =
        (!framework.extra.empty() && !contains(package.extras, framework.extra) && !pins_a_major()) ||
        (package.name == framework.with_cuda_extra && package.extras.empty());
    if (package.is_for_cpu || lacks_its_extra) {
      packages_.has_cpu_build |= package.is_for_cpu;
      return;
    }
    const auto version = version_taken(framework, package.versions);
    const bool is_exact = package.versions.single() != nullptr;
    const auto* known = version ? framework.build_of(*version) : nullptr;
    const auto* usual = package.manager == PythonPackage::Manager::pip ? known : nullptr;
    auto release = package.cuda ? package.cuda : usual != nullptr && is_exact ? usual->cuda : pinned_release();
    const bool is_a_guess = !release && usual != nullptr;
    if (is_a_guess) {
      // Only the series, as a guess must not be refused by a mirror that has another update of it.
      release = Version::parse(usual->cuda.size() > 2 ? usual->cuda.series() : usual->cuda.text());
    }
    const auto asked = fmt::format("{} asks for {}{}{}", package.where, package.name, is_exact ? " " : "",
                                   package.versions.is_open() ? "" : package.versions.text());
    if (!release) {
      if (!pins_a_major()) {
        notes_.push_back(asked + ", and cudaup does not know which CUDA that is built for; give the version of CUDA");
      }
      return;
    }
    if (const auto pinned = pinned_release(); pinned && pinned->size() > 2 && pinned->series() == release->series()) {
      release = pinned;
    }
    if (is_a_guess) {
      notes_.push_back(fmt::format("{}, which is taken to be {}, for CUDA {}; pin it to be sure", asked,
                                   version->text(), release->text()));
    }
    const auto is_the_same = [&](const FrameworkBuild& one) {
      return one.framework == &framework && one.cuda.series() == release->series();
    };
    if (std::ranges::none_of(packages_.frameworks, is_the_same)) {
      packages_.frameworks.push_back({&framework, framework.title + (is_exact ? " " + package.versions.text() : ""),
                                      fmt::format("{}, which is built with CUDA {}", asked, release->text()), *release,
                                      known});
      // Its other libraries are the environment's to bring, and nothing is built against them unasked.
      std::ranges::copy_if(packages_.all, std::back_inserter(packages_.frameworks.back().requirements), is_runtime);
    }
  }

  PythonPackages packages_;
  Strings notes_;
};

}  // namespace

Inference read_planned_packages(Dependencies dependencies, const FrameworkFacts::Row* chosen, const Intent& intent) {
  return PlanReader(std::move(dependencies)).read(chosen, intent);
}

}  // namespace cudaup
