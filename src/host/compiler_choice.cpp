#include "host/compiler_choice.hpp"

#include <fmt/format.h>

#include "catalog/compilers.hpp"
#include "catalog/system.hpp"
#include "host/visual_studio.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "resolve/checks.hpp"

namespace cudaup {
namespace {

// By the ID and ID_LIKE of os-release. Empty for a distribution that there are no facts on.
std::string gcc_install_command() {
  const auto lines = split(os::kernel_file("/etc/os-release"), "\n");
  for (const std::string_view key : {"ID=", "ID_LIKE="}) {
    const auto* line = find_first(lines, [&](const std::string& one) { return one.starts_with(key); });
    for (const auto& id : line != nullptr ? split(line->substr(key.size()), "\"' ") : Strings{}) {
      if (system_facts().gcc_install_commands.contains(id)) {
        return system_facts().gcc_install_commands.at(id);
      }
    }
  }
  return "";
}

std::string install_advice(const Request& request, const Version& release, const Platform& platform, bool is_cross) {
  if (platform.is_windows()) {
    return fmt::format("add an MSVC toolset {} in the Visual Studio Installer",
                       compiler_facts().hosts_at(release).supported.at("msvc").text());
  }
  const std::string fetching = is_cross                 ? ""
                               : request.fetch_compiler ? "`cudaup install` fetches one; or "
                                                        : "add --fetch-compiler, which needs no root; or ";
  if (request.names_a_compiler()) {
    return fetching + "install it, or give its path with --host-compiler";
  }
  constexpr int newest_conceivable = 40;
  for (int major = newest_conceivable; major > 0; --major) {
    if (will_do({"gcc", Version::parse(std::to_string(major))}, request, release, platform)) {
      auto command = replace_all(gcc_install_command(), "{major}", std::to_string(major));
      command = is_cross && command.find("{cross}") == std::string::npos
                    ? ""
                    : replace_all(command, "{cross}", is_cross ? "-" + platform.triple : "");
      return fmt::format("{}install g++ {}{}", fetching, major,
                         command.empty() ? "" : ", for example with `" + command + "`");
    }
  }
  return "choose a newer CUDA";
}

Request with_this_glibc(Request request, bool is_cross) {
  if (const auto glibc = is_cross || request.glibc ? std::nullopt : os::glibc_version()) {
    request.glibc = Version::try_parse(*glibc);
  }
  return request;
}

}  // namespace

bool will_do(const Compiler& compiler, const Request& request, const Version& release, const Platform& platform) {
  if (request.names_a_compiler()) {
    const auto* named = find_first(request.compilers, [&](const Compiler& one) { return one.means(compiler); });
    if (named == nullptr || (named->version.size() > 0 && !request.from_machine.compiler_version)) {
      return named != nullptr;
    }
  }
  return !check_compiler(compiler, request, release, platform).refused();
}

CompilerChoice choose_compiler(CompilerFinder& finder, const Request& request, const Version& release,
                               const Platform& platform, bool is_cross) {
  const auto prefix = is_cross ? platform.triple + "-" : "";
  const auto choice_of = [&](std::optional<HostCompiler> compiler) {
    const auto own = is_cross || !compiler ? compiler : finder.nvccs_own();
    return CompilerChoice{compiler, compiler && (!own || own->word() != compiler->word())};
  };
  if (const auto& path = request.from_machine.compiler_path; !path.empty()) {
    return choice_of(finder.probe(os::user_path(path)));
  }
  const bool is_named = request.names_a_compiler();
  const auto judged = with_this_glibc(request, is_cross);
  const auto fits = [&](const HostCompiler& compiler) {
    const bool is_not_the_locks = compiler.is_fetched && request.locked_compiler &&
                                  request.locked_compiler->word() != compiler.word() &&
                                  will_do(*request.locked_compiler, judged, release, platform);
    return !is_not_the_locks && will_do(compiler, judged, release, platform);
  };
  const auto standard = finder.standard(prefix);
  if (standard && fits(*standard)) {
    // nvcc reads neither CUDAHOSTCXX nor CXX, so a compiler that only those name has to be passed on.
    return is_named || is_cross || !finder.chosen_by().empty() ? choice_of(standard) : CompilerChoice{};
  }
  const auto all = finder.all(prefix, is_named ? request.compilers.front().family : "");
  const auto* other = find_first(all, fits);
  const auto unsupported =
      standard ? fmt::format("CUDA {} does not work with this machine's {}", release.text(), standard->title()) : "";
  // One toolset's cl.exe does not work with the INCLUDE of another, so on Windows the user's own is never replaced.
  if (other != nullptr && os::is_windows() && !is_named && finder.has_users_choice()) {
    return {.problem = unsupported, .advice = "set up " + other->title() + " instead: " + toolset_advice(*other)};
  }
  if (other != nullptr) {
    return choice_of(*other);
  }
  const auto advice = install_advice(judged, release, platform, is_cross);
  if (is_named) {
    const auto found = map_to(all, [](const HostCompiler& compiler) { return compiler.title(); });
    return {.problem =
                fmt::format("the host compiler {} is not on PATH; this machine has {}",
                            request.compilers.front().title(), found.empty() ? "no C++ compiler" : join(found, ", ")),
            .advice = advice,
            .is_missing = true};
  }
  return {.problem = standard ? unsupported
                              : fmt::format("nvcc needs a C++ compiler{}, and none was found",
                                            is_cross ? " for " + platform.name : ""),
          .advice = advice};
}

}  // namespace cudaup
