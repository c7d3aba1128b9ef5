#include "request/infer/python_needs.hpp"

#include <fmt/format.h>

#include "catalog/wheels.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

using Presence = ComponentRequest::Presence;

bool is_wheel_of(const PythonPackage& package, const std::string& project) {
  return package.manager == PythonPackage::Manager::pip && matches_any(package.name, {project, project + "-cu1*"});
}

VersionRange major_of(const Version& release) {
  return VersionRange::parse(std::to_string(release[0]));
}

ReleaseClaim claim_of(const FrameworkBuild& build) {
  const auto& framework = *build.framework;
  if (framework.builds_extensions) {
    return {major_of(build.cuda), VersionRange::of(build.cuda), build.why, true, framework.title};
  }
  ReleaseClaim claim{major_of(build.cuda), major_of(build.cuda), build.why, false, framework.title};
  for (const auto& one : build.requirements) {
    const auto oldest = one.versions.anchor();
    if ((is_runtime(one) || is_wheel_of(one, framework_facts().compiler_wheel)) && oldest[0] == build.cuda[0] &&
        one.versions.text().starts_with(">=") && claim.preferred.holds(Version::parse(oldest.series()))) {
      claim.preferred = claim.accepted.within(VersionRange::parse(">=" + oldest.series()));
    }
  }
  return claim;
}

class NeedsReader {
 public:
  NeedsReader(const PythonPackages& packages, const Intent& intent) : packages_(packages), intent_(intent) {}

  Inference read(const FrameworkFacts::Row* chosen) {
    choose_frameworks(chosen);
    for (const auto* build : builds_) {
      result_.claim(claim_of(*build));
    }
    // Wheels that are left over beside a build for the CPU say nothing.
    if (!builds_.empty() || (!packages_.has_cpu_build && chosen == nullptr)) {
      read_cuda_itself();
    }
    if (result_.claims.empty()) {
      return std::move(result_);
    }
    major_ = result_.claims.front().accepted.anchor()[0];
    if (!only_runs()) {
      need({"compiler", result_.claims.front().why});
    }
    for (const auto* build : builds_) {
      add_needs_of(*build);
    }
    add_needs_of_jit_compilers();
    const auto is_for_compiling = [](const Need& one) {
      return one.component == "compiler" || one.component == "cuda_cccl";
    };
    result_.only_loads_libraries =
        only_runs() && !has_library_packages() && std::ranges::none_of(result_.needs, is_for_compiling);
    const bool brings_no_wheels =
        !has_library_packages() && !builds_.empty() && builds_.front()->framework->builds_extensions;
    result_.expectations.environment = {.has_cudart = brings_no_wheels || runtime() != nullptr};
    return std::move(result_);
  }

 private:
  // The user's choice or version goes first. Then PyTorch does, as only its extensions are built with the toolkit.
  void choose_frameworks(const FrameworkFacts::Row* chosen) {
    for (const auto& build : packages_.frameworks) {
      if (chosen == nullptr || build.framework == chosen) {
        builds_.push_back(&build);
      }
    }
    keep_only([&](const FrameworkBuild& one) { return overlap(major_of(one.cuda), intent_.releases); });
    keep_only([&](const FrameworkBuild& one) {
      return !one.framework->builds_extensions ||
             std::ranges::count(builds_, one.framework, &FrameworkBuild::framework) == 1 ||
             overlap(VersionRange::parse(one.cuda.size() > 1 ? one.cuda.series() : one.cuda.text()), intent_.releases);
    });
    if (!builds_.empty() && builds_.front()->framework->builds_extensions) {
      const auto& first = *builds_.front();
      keep_only(
          [&](const FrameworkBuild& one) { return one.framework == first.framework || one.cuda[0] == first.cuda[0]; });
    }
  }

  void keep_only(const std::function<bool(const FrameworkBuild&)>& is_kept) {
    std::vector<const FrameworkBuild*> kept;
    std::ranges::copy_if(builds_, std::back_inserter(kept), [&](const FrameworkBuild* one) { return is_kept(*one); });
    if (kept.empty()) {
      return;  // The claims will say why nothing fits.
    }
    for (const auto* build : builds_) {
      if (std::ranges::find(kept, build->framework, &FrameworkBuild::framework) == kept.end()) {
        result_.notes.push_back(fmt::format("{}, so this toolkit is not for it; --for python:{} gives one that is",
                                            build->why, build->framework->name));
      }
    }
    builds_ = std::move(kept);
  }

  // Where the frameworks give only a major, or there are none, CUDA's own packages tell the rest.
  void read_cuda_itself() {
    if (std::ranges::any_of(builds_, [](const FrameworkBuild* one) {
          return one->framework->builds_extensions && one->cuda.size() > 1;
        })) {
      return;
    }
    std::vector<std::pair<const PythonPackage*, VersionRange>> fitting;
    for (const auto& package : packages_.all) {
      const auto* exact = package.versions.single();
      const auto releases =
          exact != nullptr && exact->size() > 1 ? VersionRange::parse(exact->series()) : package.versions;
      if (is_cuda_itself(package) && !releases.is_open() &&
          (result_.claims.empty() || overlap(result_.claims.front().accepted, releases))) {
        fitting.emplace_back(&package, releases);
      }
    }
    std::ranges::stable_sort(fitting, std::greater(), [&](const auto& one) {
      return std::tuple(overlap(one.second, intent_.releases), one.first->versions.single() != nullptr,
                        is_runtime(*one.first));
    });
    if (fitting.empty()) {
      return;
    }
    const auto& [package, releases] = fitting.front();
    const auto why =
        fmt::format("{} {}{}", package->where.empty() ? "the environment has" : package->where + " asks for",
                    package->name, (releases.single() != nullptr ? " " : "") + package->versions.text());
    result_.claim({releases.single() != nullptr ? major_of(*releases.single()) : releases, releases, why});
    if (overlap(result_.claims.front().preferred, releases)) {
      result_.claims.front().preferred = releases;
    }
    if (const auto* exact = package->versions.single(); is_runtime(*package) && exact != nullptr && exact->size() > 2) {
      need({"cuda_cudart", why, Presence::required, *exact, true});
    }
  }

  [[nodiscard]] bool only_runs() const {
    const auto only_loads = [](const FrameworkBuild* one) { return !one->framework->builds_extensions; };
    return intent_.is_to_run && !intent_.names_components && !builds_.empty() &&
           std::ranges::all_of(builds_, only_loads);
  }

  [[nodiscard]] const PythonPackage* runtime() const {
    return find_first(packages_.all,
                      [&](const PythonPackage& one) { return is_runtime(one) && one.versions.anchor()[0] == major_; });
  }

  [[nodiscard]] bool has_library_packages() const { return package_of("libcublas", major_, packages_.all) != nullptr; }

  // With no packages of NVIDIA's, a framework holds its libraries itself, or was built on the system's.
  [[nodiscard]] bool can_load(const std::string& component) const {
    const auto brings_it = [&](const FrameworkBuild* build) {
      const auto& framework = *build->framework;
      return (contains(framework.needs, component) || contains(framework.may_need, component)) &&
             (build->known == nullptr || !contains(build->known->lacks, component));
    };
    return package_of(component, major_, packages_.all) != nullptr || wheel_facts().library(component) == nullptr ||
           (!has_library_packages() && std::ranges::any_of(builds_, brings_it));
  }

  // A stub stands only for a library that the environment can load by itself.
  void need(Need added) {
    added.needs_only_stubs = can_load(added.component);
    result_.need(std::move(added));
  }

  void add_needs_of(const FrameworkBuild& build) {
    const auto& framework = *build.framework;
    for (const auto& component : framework.needs) {
      need({component, "the headers of " + build.title + " include it"});
    }
    for (const auto& component : framework.may_need) {
      need({component, "extensions of " + build.title + " often include it", Presence::optional});
    }
    for (const auto& [variable, flag] : framework.flags) {
      add_once(result_.expectations.variables, {variable, flag});
    }
    if (framework.builds_extensions) {
      result_.expectations.native_gpu = framework.title;
      take_pins(build);
    } else if (intent_.is_to_run) {
      add_what_it_loads(build);
    }
  }

  void add_what_it_loads(const FrameworkBuild& build) {
    const auto why = build.title + " loads it";
    auto components = build.framework->loads;
    const auto* linked_cudnn = find_first(build.linked.needs, [](const Need& one) { return one.component == "cudnn"; });
    if (linked_cudnn != nullptr || (build.known != nullptr && !build.known->cudnn.is_open())) {
      add_once(components, "cudnn");
    }
    for (const auto& component : components) {
      const auto* library = wheel_facts().library(component);
      Need loaded{component, why, component == "nccl" ? Presence::optional : Presence::required};
      if (library != nullptr && library->plain_from == 0 && package_of(component, major_, packages_.all) == nullptr) {
        const auto* required = package_of(component, major_, build.requirements);
        loaded.versions = required != nullptr ? required->versions : VersionRange();
      }
      if (component == "cudnn" && loaded.versions.is_open() &&
          package_of(component, major_, packages_.all) == nullptr) {
        loaded.versions = linked_cudnn != nullptr && linked_cudnn->version ? VersionRange::of(*linked_cudnn->version)
                          : build.known != nullptr                         ? build.known->cudnn
                                                                           : VersionRange();
      }
      loaded.needs_only_stubs = library == nullptr || package_of(component, major_, packages_.all) != nullptr;
      result_.need(std::move(loaded));
    }
  }

  // The versions of cudart and cuBLAS tell the updates of a series apart.
  void take_pins(const FrameworkBuild& build) {
    const auto why = build.title + " requires it";
    const auto exact_version_of = [](const PythonPackage* package) {
      return package != nullptr && package->versions.single() != nullptr ? std::optional(*package->versions.single())
                                                                         : std::nullopt;
    };
    const auto* cudart = find_first(build.requirements, [&](const PythonPackage& one) {
      return is_runtime(one) && one.versions.anchor().series() == build.cuda.series();
    });
    if (const auto version = exact_version_of(cudart)) {
      need({"cuda_cudart", why, Presence::required, version, true});
    }
    for (const auto& row : wheel_facts().libraries) {
      const auto version = exact_version_of(package_of(row.component, major_, build.requirements));
      if (version && row.component == "libcublas") {
        need({row.component, why, Presence::required, version, true});
      } else if (version && row.plain_from == 0 && !os::is_windows()) {  // There they are inside it.
        result_.need({.component = row.component,
                      .why = why,
                      .presence = Presence::optional,
                      .version = version,
                      .needs_only_stubs = true});
      }
    }
  }

  void add_needs_of_jit_compilers() {
    for (const auto& compiler : framework_facts().jit_compilers) {
      const auto is_it = [&](const PythonPackage& one) { return contains(compiler.distributions, one.name); };
      for (const auto& component : std::ranges::any_of(packages_.all, is_it) ? compiler.needs : Strings{}) {
        need({component, compiler.title + " compiles with it", Presence::optional});
      }
    }
  }

  const PythonPackages& packages_;
  const Intent& intent_;
  std::vector<const FrameworkBuild*> builds_;
  std::uint32_t major_ = 0;
  Inference result_;
};

}  // namespace

Inference python_needs(const PythonPackages& packages, const FrameworkFacts::Row* chosen, const Intent& intent) {
  return NeedsReader(packages, intent).read(chosen);
}

const PythonPackage* package_of(const std::string& component, std::uint32_t cuda_major,
                                const std::vector<PythonPackage>& packages) {
  const auto* row = wheel_facts().library(component);
  const auto wheel = row != nullptr ? row->project_for(cuda_major) : "";
  const auto conda = framework_facts().conda_name_of(component);
  return find_first(packages, [&](const PythonPackage& one) {
    return one.name == (one.manager == PythonPackage::Manager::pip ? wheel : conda);
  });
}

bool is_runtime(const PythonPackage& package) {
  return is_wheel_of(package, framework_facts().runtime_wheel) || package.name == framework_facts().conda_runtime;
}

bool is_cuda_itself(const PythonPackage& package) {
  const auto& facts = framework_facts();
  return is_runtime(package) ||
         (package.manager == PythonPackage::Manager::conda ? contains(facts.conda_toolkits, package.name)
                                                           : package.name == facts.toolkit_wheel);
}

}  // namespace cudaup
