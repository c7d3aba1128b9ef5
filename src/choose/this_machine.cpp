#include "choose/this_machine.hpp"

#include <fmt/format.h>

#include "host/machine.hpp"
#include "os/files.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "resolve/checks.hpp"
#include "resolve/request_text.hpp"
#include "resolve/vocabulary.hpp"

namespace cudaup {
namespace {

std::vector<Compiler> compilers_here(Context& context) {
  return map_to(context.compilers().all(), [](const HostCompiler& compiler) -> Compiler { return compiler; });
}

std::optional<Version> glibc_here() {
  return Version::try_parse(os::glibc_version().value_or(""));
}

std::string why_no_driver() {
  return probe_driver().trouble.empty() ? "no NVIDIA driver answers" : probe_driver().trouble;
}

std::vector<GpuCode> native_code() {
  const auto& driver = probe_driver();
  const std::string hint = "name the architectures, such as --arch 80,90";
  if (driver.gpus.empty()) {
    throw Error(Fault::unsatisfiable, "--arch native needs a GPU, and none was found", hint)
        .because(driver.version ? "the driver reports no GPU" : why_no_driver());
  }
  for (const auto& gpu : driver.gpus) {
    if (architecture_facts().find(gpu.capability) == nullptr) {
      throw Error(Fault::unsatisfiable,
                  fmt::format("the {} is sm_{}, which this cudaup does not know", gpu.name, gpu.capability),
                  "upgrade cudaup, or " + hint);
    }
  }
  return request_of(driver).arch.targets;
}

Compiler compiler_at(const std::string& typed, Context& context) {
  const auto path = os::user_path(typed);
  const std::string hint = "give the path of g++, clang++ or cl.exe";
  if (std::error_code unreadable; !fs::exists(path, unreadable)) {
    throw Error(Fault::unsatisfiable, "there is no host compiler at " + quote(os::display(path)), hint);
  }
  if (const auto compiler = context.compilers().probe(path)) {
    return *compiler;
  }
  throw Error(Fault::input, quote(typed) + " is not gcc, clang or MSVC", hint);
}

}  // namespace

Request filled_in(Request request, Context& context) {
  const auto& wanted = request.from_machine;
  if (request.arch.keyword == ArchList::Keyword::native) {
    request.arch.targets = native_code();
  }
  if (!wanted.compiler_path.empty()) {
    request.compilers = {compiler_at(wanted.compiler_path, context)};
  }
  // A family without a version, such as g++, means those of it that this machine has.
  if (request.names_a_compiler() && request.compilers.front().version.size() == 0 &&
      request.platform == native_platform() && request.target.empty() && !request.fetch_compiler) {
    auto here = compilers_here(context);
    std::erase_if(here, [&](const Compiler& compiler) { return compiler.family != request.compilers.front().family; });
    request.compilers = here.empty() ? request.compilers : here;
    request.from_machine.compiler_version = !here.empty();
  }
  if (wanted.compiler) {
    request.compilers = compilers_here(context);
    if (request.compilers.empty()) {
      context.reporter.warn("--host-compiler auto rules nothing out, as no compiler was found");
    }
  }
  if (wanted.driver) {
    request.driver = probe_driver().version;
    request.driver_cuda = probe_driver().cuda;
    if (!request.driver) {
      context.reporter.warn("--driver auto rules nothing out, as " + why_no_driver());
    }
  }
  if (wanted.glibc) {
    request.glibc = glibc_here();
  }
  if (request.platform == native_platform() && request.target.empty()) {
    request.host_glibc = glibc_here();
  }
  return request;
}

void require_no_machine_words(const Request& request, const Words& words, const std::string& what) {
  if (const auto names = machine_words(request); !names.empty()) {
    throw Error(Fault::input,
                fmt::format("{} cannot hold {}: {}, which depends on the machine", what, names.front(),
                            value_of(words, names.front())),
                "give a fixed value, such as 12.9, --arch 90 or --host-compiler gcc-13");
  }
}

Request narrowed_to_machine(Request request, const Driver& driver, Context& context) {
  request.arch.targets = request_of(driver).arch.targets;
  request.driver = driver.version;
  request.driver_cuda = driver.cuda;
  // In a container, only its GPU tells a Jetson from a server.
  const auto* board = driver.gpus.empty() ? nullptr : board_with(driver.gpus.front().capability);
  if (board != nullptr && os::processor_name() == "aarch64") {
    request.platform = board->name;
  }
  request.compilers = request.fetch_compiler && !os::is_windows() ? std::vector<Compiler>{} : compilers_here(context);
  request.glibc = glibc_here();
  request.from_machine = {.compiler = true, .driver = true, .glibc = true};
  return request;
}

Strings objections_of_machine(const Request& request, const Version& release, const Driver& driver) {
  const auto* platform = platform_at(request.platform, release);
  if (platform == nullptr || !runs_here(platform->name) || !request.target.empty()) {
    return {};
  }
  Request here{.platform = request.platform, .compat = request.compat};
  if (request.arch.targets.empty()) {
    here.arch.targets = request_of(driver).arch.targets;
  }
  if (!request.driver) {
    here.driver = driver.version;
    here.driver_cuda = driver.cuda;
  }
  auto verdict = check_release(here, release);
  append(verdict.refusals, verdict.doubts);
  here.claims = request.claims;
  if (auto way_out = other_build_needed(here); !way_out.empty()) {
    verdict.refusals.push_back(std::move(way_out));
  }
  return map_to(verdict.refusals, [&](const std::string& reason) {
    return fmt::format("CUDA {} does not suit this machine: {}", release.text(), reason);
  });
}

}  // namespace cudaup
