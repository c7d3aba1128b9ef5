#include "host/compilers.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "catalog/compilers.hpp"
#include "host/machine.hpp"
#include "host/visual_studio.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"
#include "resolve/checks.hpp"

namespace cudaup {
namespace {

// From the macros that it predefines, which wrappers and renamed programs cannot get wrong. Empty for anything else.
std::string identify(const Path& path, const os::Environment& environment) {
  constexpr int seconds = 20;
  const auto [exit_code, output] = os::capture({path.string(), "-x", "c++", "-dM", "-E", "-"}, environment, seconds);
  const auto macro = [text = std::string_view(output)](const std::string& name) {
    const auto at = text.find("#define " + name + " ");
    return at == std::string_view::npos ? "" : split(text.substr(at, name.size() + 20), " \r\n").at(2);
  };
  // These two also define the macros of gcc or clang.
  if (const auto major = macro("__NVCOMPILER_MAJOR__"); exit_code == 0 && !major.empty()) {
    return fmt::format("nvhpc-{}.{}", major, macro("__NVCOMPILER_MINOR__"));
  }
  if (const auto number = parse_number(macro("__INTEL_LLVM_COMPILER")); exit_code == 0 && number) {
    return fmt::format("intel-{}.{}.{}", *number / 10000, *number / 100 % 100, *number % 100);
  }
  if (const auto year = macro("__INTEL_COMPILER"); exit_code == 0 && !year.empty()) {
    return fmt::format("intel-{}.{}", year, macro("__INTEL_COMPILER_UPDATE"));
  }
  if (const auto major = macro("__clang_major__"); exit_code == 0 && !major.empty()) {
    return fmt::format("clang-{}.{}.{}", major, macro("__clang_minor__"), macro("__clang_patchlevel__"));
  }
  if (const auto major = macro("__GNUC__"); exit_code == 0 && !major.empty()) {
    return fmt::format("gcc-{}.{}.{}", major, macro("__GNUC_MINOR__"), macro("__GNUC_PATCHLEVEL__"));
  }
  return "";
}

// Changes when the program does, or any that it may hand over to: for ccache and its like the next of its name on
// PATH, and for a script the compilers and variables that it names.
std::string stamp_of(const Path& program, const os::Environment& environment, int depth = 0) {
  constexpr int deepest = 3;
  std::error_code absent;
  const auto real = fs::canonical(program, absent);
  const auto status = absent ? std::nullopt : os::status(real);
  if (!status || status->type != os::Status::Type::file || (os::has_posix_files() && !status->executable)) {
    return "";
  }
  auto stamp = fmt::format("{} {} {};", real.string(), status->size, status->modified);
  const auto is_compiler_name = [](const Path& path) {
    const auto name = path.filename().string();
    return name.find("++") != std::string::npos || name.find("gcc") != std::string::npos ||
           name.find("clang") != std::string::npos;
  };
  const bool may_be_script = status->size < 32 * kibibyte;
  const auto text = may_be_script && depth < deepest ? os::read_file(real).value_or("") : "";
  const bool is_script = text.starts_with("#!");
  Strings names;
  if (depth == 0 && (is_script || !is_compiler_name(real))) {
    names.push_back(program.filename().string());
  }
  for (const auto& word : split(is_script ? text : "", " \t\r\n\"'`;|&(){}=:")) {
    if (const auto value = value_of(environment, word.substr(word.starts_with('$') ? 1 : 0)); is_compiler_name(value)) {
      add_once(names, value);
    } else if (is_compiler_name(word)) {
      add_once(names, word);
    }
  }
  for (const auto& name : names) {
    auto folders = is_path(name) ? Strings{real.parent_path().string()} : split(value_of(environment, "PATH"), ":");
    for (const Path folder : folders) {
      if (!fs::equivalent(folder / name, real, absent)) {
        stamp += stamp_of(folder / name, environment, depth + 1);
      }
    }
  }
  return depth == 0 ? fingerprint(stamp) : stamp;
}

// Such as aarch64-linux-gnu-g++-12.
bool is_one_of(std::string_view file, const std::string& prefix, const Strings& programs) {
  return take_prefix(file, prefix) && std::ranges::any_of(programs, [&](const std::string& program) {
           auto rest = file;
           return take_prefix(rest, program) && (rest.empty() || (take_prefix(rest, "-") && Version::try_parse(rest)));
         });
}

// cl.exe stands in VC/Tools/MSVC/<toolset>/bin/Host*/*/.
std::optional<HostCompiler> msvc_at(const Path& path) {
  const auto toolset =
      Version::try_parse(path.parent_path().parent_path().parent_path().parent_path().filename().string());
  if (!toolset || (*toolset)[0] != 14) {
    return std::nullopt;
  }
  return HostCompiler{Compiler::parse("msvc-" + toolset->series()), path};
}

std::string install_advice(const Request& request, const Version& release, const Platform& platform,
                           const std::string& prefix) {
  const auto& supported = compiler_facts().hosts_at(release).supported;
  if (platform.is_windows()) {
    return fmt::format("add an MSVC toolset {} in the Visual Studio Installer", supported.at("msvc").text());
  }
  constexpr int newest_conceivable = 40;
  for (int major = newest_conceivable; major > 0; --major) {
    if (!check_compiler({"gcc", Version::parse(std::to_string(major))}, request, release, platform).refused()) {
      return fmt::format("install g++ {0}, for example with `apt-get install g++-{0}{1}`", major,
                         prefix.empty() ? "" : "-" + platform.triple);
    }
  }
  return "choose a newer CUDA";
}

}  // namespace

CompilerFinder::CompilerFinder(os::Environment environment, std::optional<Path> cache_file)
    : environment_(std::move(environment)), cache_file_(std::move(cache_file)) {}

Json& CompilerFinder::cache() {
  if (!cache_) {
    cache_ = Json::object();
    try {
      const Json read = parse_json(cache_file_ ? os::read_own_file(*cache_file_).value_or("{}") : "{}");
      cache_ = read.is_object() ? read : Json::object();
    } catch (const Error&) {
      // A cache that cannot be read only costs a probe.
    }
  }
  return *cache_;
}

void CompilerFinder::save_cache() {
  const std::lock_guard lock(mutex_);
  try {
    if (std::exchange(has_news_, false) && cache_file_ && cache_) {
      os::replace_file(*cache_file_, pretty(*cache_), os::Durability::cache);
    }
  } catch (const Error&) {
    // A read-only home only costs a probe next time.
  }
}

std::optional<HostCompiler> CompilerFinder::probe(const Path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) {
    return std::nullopt;
  }
  if (lower(path.filename().string()) == "cl.exe") {
    return msvc_at(path);
  }
  const auto stamp = stamp_of(path, environment_);
  const std::lock_guard lock(mutex_);
  auto& known = cache()[path.string()];
  if (member(known, "stamp") != stamp || !member(known, "is").is_string()) {
    known = {{"stamp", stamp}, {"is", identify(path, environment_)}};
    has_news_ = true;
  }
  const auto name = known.at("is").get<std::string>();
  return name.empty() ? std::nullopt : std::optional(HostCompiler{Compiler::parse(name), path});
}

bool CompilerFinder::is_overridden() const {
  return !value_of(environment_, "CUDAHOSTCXX").empty();
}

std::vector<HostCompiler> CompilerFinder::visual_studios() {
  const std::string host = os::processor_name() == "aarch64" ? "arm64" : "x64";
  std::vector<HostCompiler> found;
  for (const auto& instance : visual_studio_instances(environment_)) {
    for (const auto& toolset : msvc_toolsets(instance)) {
      if (auto cl =
              probe(instance / "VC" / "Tools" / "MSVC" / toolset.text() / "bin" / ("Host" + host) / host / "cl.exe")) {
        found.push_back(std::move(*cl));
      }
    }
  }
  std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.version > b.version; });
  return found;
}

std::optional<HostCompiler> CompilerFinder::standard(const std::string& prefix) {
  const bool is_windows = os::is_windows();
  const auto chosen = prefix.empty() ? value_of(environment_, "CUDAHOSTCXX") : "";
  const auto name = !chosen.empty() ? chosen : is_windows ? "cl" : prefix + "g++";
  if (const auto path = is_path(name) ? Path(name) : os::find_program(name, value_of(environment_, "PATH"))) {
    return probe(*path);
  }
  const auto others = is_windows ? visual_studios() : std::vector<HostCompiler>{};
  return others.empty() ? std::nullopt : std::optional(others.front());
}

std::vector<HostCompiler> CompilerFinder::all(const std::string& prefix, const std::string& other_family) {
  const auto& facts = compiler_facts();
  Strings programs;
  for (const auto& [family, names] : facts.programs) {
    if (family == other_family || facts.hosts.front().supported.contains(family)) {
      append(programs, names);
    }
  }
  std::vector<HostCompiler> found;
  const auto add = [&](const std::optional<HostCompiler>& compiler) {
    if (compiler &&
        std::ranges::none_of(found, [&](const HostCompiler& known) { return known.word() == compiler->word(); })) {
      found.push_back(*compiler);
    }
  };
  add(standard(prefix));
  const auto after_standard = static_cast<std::ptrdiff_t>(found.size());
  if (os::is_windows()) {
    const auto toolsets = visual_studios();
    std::for_each(toolsets.begin(), toolsets.end(), add);
    return found;
  }
  auto folders = split_exactly(value_of(environment_, "PATH"), os::list_separator());
  for (const auto& toolset : os::list_folder("/opt/rh")) {
    folders.push_back("/opt/rh/" + toolset + "/root/usr/bin");
  }
  for (const Path folder : folders) {
    std::error_code unreadable;
    for (const auto& entry :
         folder.is_absolute() ? fs::directory_iterator(folder, unreadable) : fs::directory_iterator()) {
      if (is_one_of(entry.path().filename().string(), prefix, programs)) {
        add(probe(entry.path()));
      }
    }
  }
  std::stable_sort(found.begin() + after_standard, found.end(), [](const auto& a, const auto& b) {
    return std::pair(a.family == "gcc", a.version) > std::pair(b.family == "gcc", b.version);
  });
  return found;
}

CompilerChoice choose_compiler(CompilerFinder& finder, const Request& request, const Version& release,
                               const Platform& platform, bool is_cross) {
  const auto prefix = is_cross ? platform.triple + "-" : "";
  if (const auto& path = request.from_machine.compiler_path; !path.empty()) {
    return {finder.probe(os::user_path(path))};
  }
  const bool is_named = request.names_a_compiler();
  auto judged = request;
  if (const auto glibc = is_cross || judged.glibc ? std::nullopt : os::glibc_version()) {
    judged.glibc = Version::try_parse(*glibc);
  }
  const auto will_do = [&](const HostCompiler& compiler) {
    if (is_named &&
        std::ranges::none_of(request.compilers, [&](const Compiler& named) { return named.means(compiler); })) {
      return false;
    }
    if (is_named && !request.from_machine.compiler_version) {
      return true;
    }

    return !check_compiler(compiler, judged, release, platform).refused();
  };
  const auto standard = finder.standard(prefix);
  if (standard && will_do(*standard)) {
    // nvcc does not read CUDAHOSTCXX, so a compiler that only that names has to be passed on.
    return {is_named || is_cross || finder.is_overridden() ? standard : std::nullopt};
  }
  const auto all = finder.all(prefix, is_named ? request.compilers.front().family : "");
  if (const auto* other = find_first(all, will_do)) {
    return {*other};
  }
  if (is_named) {
    const auto found = map_to(all, [](const HostCompiler& compiler) { return compiler.title(); });
    throw Error(Fault::unsatisfiable,
                fmt::format("the host compiler {} is not on PATH", request.compilers.front().title()),
                "install it, or give its path with --host-compiler")
        .because(found.empty() ? "this machine has no C++ compiler" : "this machine has " + join(found, ", "));
  }
  const auto what =
      standard
          ? fmt::format("CUDA {} does not work with this machine's {}", release.text(), standard->title())
          : fmt::format("nvcc needs a C++ compiler{}, and none was found", is_cross ? " for " + platform.name : "");
  return {.problem = what, .advice = install_advice(judged, release, platform, prefix)};
}

}  // namespace cudaup
