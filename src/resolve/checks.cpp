#include "resolve/checks.hpp"

#include <fmt/format.h>

#include <array>

#include "catalog/compilers.hpp"
#include "catalog/releases.hpp"

namespace cudaup {
namespace {

using Hosts = CompilerFacts::Hosts;

// "12.4 or later": the releases whose row passes the test. Empty where none does.
template <class Test>
std::string releases_where(const Test& passes) {
  const auto& rows = compiler_facts().hosts;
  const auto first = std::find_if(rows.begin(), rows.end(), passes);
  if (first == rows.end()) {
    return "";
  }
  const auto after = std::find_if_not(first, rows.end(), passes);
  if (after == rows.end()) {
    return first->since.text() + " or later";
  }
  return (first == rows.begin() ? "" : "from " + first->since.text() + " and ") + "before " + after->since.text();
}

void check_architectures(const Request& request, const Version& release, Verdict& verdict) {
  for (const auto& target : request.arch.targets) {
    const auto& own = *target.architecture;
    if (architecture_in(own, release) == nullptr) {
      const auto* earlier =
          own.twin != 0 && own.twin < own.number ? architecture_facts().find(own.twin, own.suffix) : &own;
      const auto needed = own.twin != 0 ? earlier->cuda.anchor().text() + " or later" : own.cuda.in_words();
      verdict.refusals.push_back(fmt::format("sm_{} needs CUDA {}", own.name, needed));
    }
  }
}

// The driver that came with the first CUDA to know an architecture is the first to run it.
std::uint32_t first_driver_for(const Architecture& architecture) {
  const auto& plain = *architecture_facts().find(architecture.number);
  const auto& releases = release_facts().releases;
  const auto* first = find_first(releases, [&](const auto& row) { return plain.cuda.holds(row.since); });
  return first == nullptr || first == &releases.front() ? 0 : first->driver.on_linux[0];
}

void check_gpus_against_driver(const Request& request, const Version& driver, Verdict& verdict) {
  for (const auto& code : request.arch.targets) {
    const auto& own = *code.architecture;
    if (own.last_driver != 0 && driver[0] > own.last_driver) {
      verdict.refusals.push_back(fmt::format("driver {} has dropped {} GPUs; {} is the last branch for sm_{}",
                                             driver.text(), own.generation, own.last_driver, own.name));
    }
    if (const auto first = first_driver_for(own); !own.tegra && driver[0] < first) {
      verdict.refusals.push_back(
          fmt::format("driver {} cannot run sm_{}, which needs driver {} or later", driver.text(), own.name, first));
    }
  }
}

// On Arm, a Jetson's archives and a server's are different builds. In a list of numbers that also has one that fits,
// the odd one only adds code that nothing will load.
void check_gpus_against_platform(const Request& request, const Version& release, const Platform& platform,
                                 Verdict& verdict) {
  if (platform.processor != "aarch64" || platform.is_windows()) {
    return;
  }
  Strings misfits;
  bool is_named = false;
  for (const auto& code : request.arch.targets) {
    const auto& own = *code.architecture;
    const auto* board = board_with(own.number);
    if (board != nullptr && platform_at(board->name, release) != &platform) {
      misfits.push_back(fmt::format("sm_{} cannot run this release's archives for {}; a Jetson takes --platform {}",
                                    own.name, platform.name, board->name));
    } else if (!own.tegra && platform.is_tegra) {
      misfits.push_back(fmt::format("sm_{} is no Jetson, and {} is for Jetsons; a server takes --platform arm64",
                                    own.name, platform.name));
    } else {
      continue;
    }
    is_named |= code.gpu != nullptr;
  }
  append(is_named || misfits.size() == request.arch.targets.size() ? verdict.refusals : verdict.notes, misfits);
}

void check_bad_pairs(const Compiler* compiler, const Request& request, const Version& release, const Platform& platform,
                     Verdict& verdict) {
  for (const auto& pair : compiler_facts().bad_pairs) {
    const bool compiler_matches =
        compiler == nullptr ? pair.family.empty()
                            : pair.family == compiler->family && pair.versions.holds(compiler->version.newest());
    const bool glibc_matches = pair.glibc.is_open() || (request.glibc && pair.glibc.holds(*request.glibc));
    if (!compiler_matches || !glibc_matches || !pair.cuda.holds(release) ||
        (!pair.processor.empty() && pair.processor != platform.processor)) {
      continue;
    }
    Strings parties = compiler != nullptr ? Strings{compiler->title()} : Strings{};
    if (!pair.glibc.is_open()) {
      parties.push_back(fmt::format("glibc {} on {}", request.glibc->text(), platform.processor));
    }
    const auto reason = fmt::format("with {} and CUDA {}, {}", join(parties, ", "), pair.cuda.in_words(), pair.symptom);
    if (pair.only_some_code) {
      verdict.notes.push_back(reason);
    } else if (compiler != nullptr && request.allow_unsupported_compiler) {
      verdict.doubts.push_back(reason);
    } else {
      verdict.object(pair.unconfirmed, reason);
    }
  }
}

void check_compilers(const Request& request, const Version& release, const Platform& platform, Verdict& verdict) {
  if (request.standard > compiler_facts().hosts_at(release).newest_standard) {
    const auto needed = releases_where([&](const Hosts& row) { return row.newest_standard >= request.standard; });
    verdict.refusals.push_back(fmt::format("C++{} needs CUDA {}", request.standard, needed));
  }
  const auto verdicts =
      map_to(request.compilers, [&](const Compiler& one) { return check_compiler(one, request, release, platform); });
  const auto best = std::min_element(verdicts.begin(), verdicts.end(), [](const Verdict& a, const Verdict& b) {
    return std::pair(a.refused(), a.doubts.size()) < std::pair(b.refused(), b.doubts.size());
  });
  if (best != verdicts.end()) {
    verdict.add(*best);
  }
}

void check_driver(const Request& request, const Version& release, const Platform& platform, Verdict& verdict) {
  const auto& driver = *request.driver;
  const auto& row = release_facts().at(release);
  const auto& needed = row.driver.on(platform.is_windows());
  const auto support = driver_support(request, release);
  const bool is_jetson = request.is_for_jetson();
  if (!is_jetson) {
    check_gpus_against_driver(request, driver, verdict);
  }
  if (support == DriverSupport::full) {
    if (row.unconfirmed && !is_jetson) {
      verdict.notes.push_back(
          fmt::format("that CUDA {} needs driver {} is unconfirmed", release.text(), needed.text()));
    }
    return;
  }
  const bool has_geforce = std::ranges::any_of(
      request.arch.targets, [](const GpuCode& code) { return code.gpu != nullptr && code.gpu->is_geforce; });
  if (request.compat && has_geforce) {
    verdict.refusals.emplace_back("a GeForce GPU has no forward compatibility, and fails with error 804");
  }
  if (request.compat && support != DriverSupport::none) {
    return;
  }

  if (support == DriverSupport::minor_version) {
    if (std::ranges::any_of(request.arch.targets, [](const GpuCode& target) { return !target.cubin; })) {
      verdict.refusals.push_back(fmt::format("driver {} cannot compile the PTX of a newer CUDA", driver.text()));
    }
    verdict.doubts.push_back(
        fmt::format("driver {} runs CUDA {} only through minor-version compatibility: it cannot compile this PTX, so "
                    "build a cubin for each GPU; full support needs {}",
                    driver.text(), release.text(), is_jetson ? "a newer JetPack" : "driver " + needed.text()));
    return;
  }
  verdict.refusals.push_back(fmt::format("driver {} is too old for CUDA {}", driver.text(), release[0]));
  if (support == DriverSupport::forward && !has_geforce) {
    verdict.refusals.back() +=
        "; a data centre GPU or a Jetson, but no GeForce, can use forward compatibility, with --compat";
  }
}

void check_glibc(const Request& request, const Version& release, Verdict& verdict) {
  const auto* row = find_first(release_facts().glibc, [&](const auto& r) { return r.cuda.holds(release); });
  if (row == nullptr || *request.glibc >= row->minimum) {
    return;
  }
  const auto reason =
      fmt::format("CUDA {} needs glibc {}, not {}", row->cuda.in_words(), row->minimum.text(), request.glibc->text());
  const bool only_compiler = std::ranges::none_of(request.components, [](const ComponentRequest& requested) {
    return !contains(release_facts().compiler_parts, requested.name);
  });
  if (only_compiler && *request.glibc >= release_facts().compiler_glibc) {
    verdict.doubts.push_back(reason + ", though nvcc and cudart alone do with less");
  } else {
    verdict.object(row->unconfirmed, reason);
  }
}

void check_spellings(const Request& request, const Version& release, Verdict& verdict) {
  for (const auto& requested : request.components) {
    if (!requested.cuda.holds(release)) {
      verdict.refusals.push_back(fmt::format("{} is named for CUDA {}", requested.typed, requested.cuda.text()));
    }
  }
  for (const auto& bound : request.bounds) {
    if (!bound.releases.holds(release)) {
      (bound.is_certain ? verdict.refusals : verdict.doubts).push_back(bound.why);
    }
  }
  for (const auto& claim : request.claims) {
    if (!claim.accepted.holds(release)) {
      verdict.refusals.push_back(claim.why);
    }
  }
}

void check_spelled_platforms(const Request& request, const Platform& platform, const Platform& target,
                             Verdict& verdict) {
  for (const auto& requested : request.components) {
    if (const auto& named = requested.built_for; !named.allows(platform) && !named.allows(target)) {
      verdict.refusals.push_back(fmt::format("{} is named for {}; give that as --platform or --target", requested.typed,
                                             trim(named.system + " " + named.processor)));
    }
  }
}

const Platform* check_platform(const std::string& name, const Version& release, Verdict& verdict) {
  const auto* platform = platform_at(name, release);
  if (platform == nullptr) {
    const auto* board = board_named(name);
    const auto ranges = board != nullptr
                            ? map_to(board->takes, [](const auto& choice) { return choice.first.in_words(); })
                            : Strings{platform_named(name).cuda.in_words()};
    const bool is_merged =
        board == nullptr && platform_named(name).is_tegra && !release_facts().features.tegra_archives.holds(release);
    verdict.refusals.push_back(fmt::format("{} needs CUDA {}{}", name, join(ranges, ", or "),
                                           is_merged ? "; later releases have one build for Arm, linux-sbsa" : ""));
  }
  return platform;
}

}  // namespace

std::string support_name(DriverSupport support) {
  constexpr std::array names{"full", "minor-version", "forward", "none"};
  return names.at(static_cast<std::size_t>(support));
}

DriverSupport driver_support(const Version& driver, const Version& release, bool windows) {
  const auto& newest_known = release_facts().newest();
  const auto have = driver.size() == 1 ? driver.newest() : driver;
  if (have >= release_facts().at(release).driver.on(windows)) {
    return DriverSupport::full;
  }
  const auto* floor =
      find_first(driver_facts().minor_version_floors, [&](const auto& r) { return r.cuda.holds(release); });
  if (floor != nullptr && have >= floor->driver.on(windows)) {
    return DriverSupport::minor_version;
  }
  const auto* forward =
      find_first(driver_facts().forward, [&](const auto& r) { return r.cuda.holds(std::min(release, newest_known)); });
  const bool is_listed = forward != nullptr && (forward->unconfirmed || contains(forward->branches, driver[0]));
  return !windows && is_listed ? DriverSupport::forward : DriverSupport::none;
}

DriverSupport driver_support(const Request& request, const Version& release) {
  const auto& driver = request.driver.value();
  if (!request.is_for_jetson()) {
    return driver_support(driver, release, is_windows(request.platform));
  }
  const auto cuda = request.driver_cuda.value_or(driver_facts().cuda_on_jetson(driver));
  if (std::is_lteq(release.compare_to_prefix(cuda))) {
    return DriverSupport::full;
  }
  if (release[0] == cuda[0]) {
    return DriverSupport::minor_version;
  }
  // The Jetson package of the next major works over it, for as long as Jetsons had archives of their own.
  const auto* platform = platform_at(request.target.empty() ? request.platform : request.target, release);
  return release[0] == cuda[0] + 1 && platform != nullptr && platform->is_tegra ? DriverSupport::forward
                                                                                : DriverSupport::none;
}

Verdict check_compiler(const Compiler& compiler, const Request& request, const Version& release,
                       const Platform& platform) {
  Verdict verdict;
  if (!platform.takes_compiler(compiler.family)) {
    verdict.refusals.push_back(fmt::format("nvcc does not work with {} on {}{}", compiler.family, platform.name,
                                           platform.is_windows() ? "" : "; MSVC goes with --platform windows"));
    return verdict;
  }
  if (!compiler_facts().hosts_at(release).supported.contains(compiler.family)) {
    verdict.notes.push_back(
        fmt::format("cudaup has no facts on which releases support {}, so it rules none out", compiler.title()));
    return verdict;
  }
  if (compiler.version.size() == 0) {
    return verdict;
  }
  const auto version = compiler.version.newest();
  const auto supports = [&](const Hosts& row) { return row.supported.at(compiler.family).holds(version); };
  const auto& row = compiler_facts().hosts_at(release);
  if (!supports(row)) {
    const auto needed = releases_where(supports);
    const auto reason = needed.empty() ? "no known CUDA release supports " + compiler.title()
                                       : fmt::format("{} needs CUDA {}", compiler.title(), needed);
    if (request.allow_unsupported_compiler) {
      verdict.notes.push_back(reason + "; going on, as unsupported compilers are allowed");
    } else {
      verdict.object(contains(row.unconfirmed, compiler.family), reason);
    }
  }
  if (const auto* standard = compiler_facts().standard(request.standard)) {
    if (const auto& oldest = standard->oldest.at(compiler.family); version < oldest) {
      verdict.object(contains(standard->unconfirmed, compiler.family),
                     fmt::format("C++{} needs {} {} or later; with {} nvcc would ignore -std", request.standard,
                                 compiler.family, oldest.text(), compiler.title()));
    }
  }
  check_bad_pairs(&compiler, request, release, platform, verdict);
  return verdict;
}

std::string other_build_needed(const Request& request) {
  for (const auto& claim : request.claims) {
    const auto own = claim.preferred.anchor();
    for (const auto& target : claim.framework.empty() ? std::vector<GpuCode>{} : request.arch.targets) {
      const auto& needed = target.architecture->cuda;
      const bool has_it = claim.is_firm
                              ? architecture_in(*target.architecture, own.newest()) != nullptr
                              : needed.holds(own) || needed.holds(Version::parse(std::to_string(own[0])).newest());
      if (!has_it) {
        return fmt::format("{}: for sm_{}, {} {} to a build for CUDA {}", claim.why, target.architecture->name,
                           needed.anchor() > own ? "upgrade" : "change", claim.framework, needed.in_words());
      }
    }
  }
  return "";
}

Verdict check_release(const Request& request, const Version& release) {
  Verdict verdict;
  check_architectures(request, release, verdict);
  check_spellings(request, release, verdict);
  const auto* platform = check_platform(request.platform, release, verdict);
  const auto* runs_on = request.target.empty() ? platform : check_platform(request.target, release, verdict);
  if (platform == nullptr || runs_on == nullptr) {
    return verdict;
  }
  if (runs_on != platform && platform->is_windows() != runs_on->is_windows()) {
    verdict.refusals.emplace_back(
        "cudaup lays out cross toolkits only from Linux to Linux, and from Windows to Windows");
  }
  check_gpus_against_platform(request, release, *runs_on, verdict);
  check_spelled_platforms(request, *platform, *runs_on, verdict);
  check_compilers(request, release, *runs_on, verdict);
  check_bad_pairs(nullptr, request, release, *runs_on, verdict);
  if (request.driver) {
    check_driver(request, release, *runs_on, verdict);
  }
  if (request.glibc && !runs_on->is_windows()) {
    check_glibc(request, release, verdict);
  }
  return verdict;
}

}  // namespace cudaup
