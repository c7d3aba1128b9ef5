#include "host/compilers.hpp"

#include <fmt/format.h>

#include <set>

#include "base/digest.hpp"
#include "catalog/compilers.hpp"
#include "host/visual_studio.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"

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

std::string own_stamp(const Path& program) {
  std::error_code absent;
  const auto real = fs::canonical(program, absent);
  const auto status = absent ? std::nullopt : os::status(real);
  return status ? fmt::format("{} {} {};", real.string(), status->size, status->modified) : "";
}

// A link to ccache or its like, or a script, hands over to another program.
bool may_be_a_wrapper(const Path& program) {
  std::error_code absent;
  const auto real = fs::canonical(program, absent);
  return !matches_any(real.filename().string(), {"*++*", "*gcc*", "*clang*"}) ||
         fs::file_size(real, absent) < 32 * kibibyte;
}

// Changes when the program does or, for a wrapper, any of the same name on PATH.
std::string stamp_of(const Path& program, const os::Environment& environment) {
  auto stamp = own_stamp(program);
  for (const Path folder : may_be_a_wrapper(program) ? split(value_of(environment, "PATH"), ":") : Strings{}) {
    stamp += own_stamp(folder / program.filename());
  }
  return fingerprint(stamp);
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

}  // namespace

CompilerFinder::CompilerFinder(os::Environment environment, std::optional<Path> cache_file,
                               std::function<std::vector<HostCompiler>()> fetched)
    : environment_(std::move(environment)), cache_file_(std::move(cache_file)), fetched_(std::move(fetched)) {}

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
  const bool is_in_doubt = asks_wrappers_again_ && may_be_a_wrapper(path) && asked_again_.insert(path).second;
  if (is_in_doubt || member(known, "stamp") != stamp || !member(known, "is").is_string()) {
    known = {{"stamp", stamp}, {"is", identify(path, environment_)}};
    has_news_ = true;
  }
  const auto name = known.at("is").get<std::string>();
  return name.empty() ? std::nullopt : std::optional(HostCompiler{Compiler::parse(name), path});
}

std::string CompilerFinder::library_folder(const HostCompiler& compiler) {
  constexpr int seconds = 20;
  const std::lock_guard lock(mutex_);
  auto& known = cache()[compiler.path.string()];  // `probe` clears it when the compiler changes.
  if (!member(known, "libraries").is_string()) {
    const auto answer =
        os::capture({compiler.path.string(), "-print-file-name=libstdc++.so"}, environment_, seconds).output;
    const Path library(trim(answer));
    known["libraries"] = library.is_absolute() ? library.parent_path().lexically_normal().string() : "";
    has_news_ = true;
  }
  return known.at("libraries").get<std::string>();
}

std::string CompilerFinder::chosen_by() const {
  for (const char* name : {"CUDAHOSTCXX", "NVCC_CCBIN", "CXX"}) {
    if (has_variable(name)) {
      return name;
    }
  }
  return "";
}

bool CompilerFinder::has_users_choice() const {
  return !chosen_by().empty() || (os::is_windows() && os::find_program("cl", value_of(environment_, "PATH")));
}

std::optional<HostCompiler> CompilerFinder::named_by(const std::string& variable) {
  auto name = value_of(environment_, variable);
  std::error_code absent;
  if (fs::is_directory(name, absent)) {  // nvcc's -ccbin also takes a folder.
    return probe(Path(name) / os::program_file(os::is_windows() ? "cl" : "g++"));
  }
  // CXX may be a command, such as "ccache g++ -m64".
  for (const auto& word : fs::exists(name, absent) ? Strings{} : split(name, " ")) {
    name = word.starts_with('-') ? name : word;
  }
  const auto path = is_path(name) ? Path(name) : os::find_program(name, value_of(environment_, "PATH"));
  return path ? probe(*path) : std::nullopt;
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

std::optional<HostCompiler> CompilerFinder::nvccs_own(const std::string& prefix) {
  if (const auto path = os::find_program(os::is_windows() ? "cl" : prefix + "g++", value_of(environment_, "PATH"))) {
    return probe(*path);
  }
  const auto others = os::is_windows() ? visual_studios() : std::vector<HostCompiler>{};
  return others.empty() ? std::nullopt : std::optional(others.front());
}

std::optional<HostCompiler> CompilerFinder::standard(const std::string& prefix) {
  const auto variable = prefix.empty() ? chosen_by() : "";
  const auto chosen = variable.empty() ? std::nullopt : named_by(variable);
  return chosen ? chosen : nvccs_own(prefix);
}

std::vector<HostCompiler> CompilerFinder::on_path(const std::string& prefix, const std::string& other_family) {
  const auto& facts = compiler_facts();
  Strings programs;
  for (const auto& [family, names] : facts.programs) {
    if (family == other_family || facts.hosts.front().supported.contains(family)) {
      append(programs, names);
    }
  }
  auto folders = split_exactly(value_of(environment_, "PATH"), os::list_separator());
  for (const auto& toolset : os::list_folder("/opt/rh")) {
    folders.push_back("/opt/rh/" + toolset + "/root/usr/bin");
  }
  std::vector<HostCompiler> found;
  std::set<Path> searched;
  for (const Path folder : folders) {
    std::error_code absent;
    if (!folder.is_absolute() || !searched.insert(fs::canonical(folder, absent)).second) {
      continue;
    }
    for (const auto& name : os::names_starting_with(
             folder, map_to(programs, [&](const std::string& program) { return prefix + program; }))) {
      if (const auto compiler = is_one_of(name, prefix, programs) ? probe(folder / name) : std::nullopt) {
        found.push_back(*compiler);
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const HostCompiler& one) { return std::pair(one.family == "gcc", one.version); });
  return found;
}

std::vector<HostCompiler> CompilerFinder::all(const std::string& prefix, const std::string& other_family) {
  std::vector<HostCompiler> found;
  const auto add = [&](const std::optional<HostCompiler>& compiler) {
    const auto is_the_same = [&](const HostCompiler& known) { return known.word() == compiler->word(); };
    if (compiler && std::ranges::none_of(found, is_the_same)) {
      found.push_back(*compiler);
    }
  };
  add(standard(prefix));
  if (prefix.empty() && !chosen_by().empty()) {
    for (const char* variable : {"NVCC_CCBIN", "CXX"}) {
      add(has_variable(variable) ? named_by(variable) : std::nullopt);
    }
    add(nvccs_own());
  }
  std::ranges::for_each(os::is_windows() ? visual_studios() : on_path(prefix, other_family), add);
  std::ranges::for_each(fetched_ && prefix.empty() ? fetched_() : std::vector<HostCompiler>{}, add);
  return found;
}

}  // namespace cudaup
