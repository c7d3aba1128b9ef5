#include "host/visual_studio.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "catalog/compilers.hpp"
#include "host/machine.hpp"
#include "os/files.hpp"

namespace cudaup {
namespace {

Strings read_record(const Path& record) {
  return split(os::read_file(record).value_or(""), "\n");
}

std::vector<Path> customization_folders(const os::Environment& environment) {
  std::vector<Path> folders;
  for (const auto& instance : visual_studio_instances(environment)) {
    const auto platforms = instance / "MSBuild" / "Microsoft" / "VC";
    for (const auto& version : os::list_folder(platforms)) {
      if (auto folder = platforms / version / "BuildCustomizations"; fs::is_directory(folder)) {
        folders.push_back(std::move(folder));
      }
    }
  }
  return folders;
}

}  // namespace

std::vector<Path> visual_studio_instances(const os::Environment& environment) {
  const auto installer = Path(value_of(environment, "PROGRAMFILES(X86)")) / "Microsoft Visual Studio" / "Installer";
  const auto vswhere =
      os::find_program("vswhere", installer.string() + os::list_separator() + value_of(environment, "PATH"));
  if (!vswhere) {
    return {};
  }
  constexpr int seconds = 30;
  const auto [exit_code, output] =
      os::capture({vswhere->string(), "-products", "*", "-prerelease", "-utf8", "-property", "installationPath"},
                  environment, seconds);
  return map_to(split(exit_code == 0 ? output : "", "\r\n"), [](const std::string& line) { return Path(line); });
}

std::vector<Version> msvc_toolsets(const Path& instance) {
  std::vector<Version> toolsets;
  for (const auto& name : os::list_folder(instance / "VC" / "Tools" / "MSVC")) {
    if (auto version = Version::try_parse(name)) {
      toolsets.push_back(std::move(*version));
    }
  }
  return toolsets;
}

std::string toolset_advice(const Compiler& msvc) {
  const auto& studios = compiler_facts().visual_studio;
  const auto* studio = find_first(studios, [&](const auto& one) { return msvc.version[1] <= one.last[1]; });
  return fmt::format(
      "give CMake's Visual Studio generator -T v{0},version=14.{1}, and vcvarsall.bat -vcvars_ver=14.{1}",
      (studio != nullptr ? *studio : studios.back()).toolset, msvc.version[1]);
}

os::Environment developer_environment(const Path& cl, const os::Environment& environment) {
  constexpr int seconds = 120;
  // cl.exe stands in VC/Tools/MSVC/<toolset>/bin/Host*/<target>/.
  const auto toolset = cl.parent_path().parent_path().parent_path().parent_path();
  auto given = environment;
  // Through variables, as cmd reads quotes in its own way.
  given["CUDAUP_VCVARS"] =
      os::display(toolset.parent_path().parent_path().parent_path() / "Auxiliary" / "Build" / "vcvarsall.bat");
  const os::Discarded script(os::temporary_beside(fs::temp_directory_path() / "cudaup") += ".bat");
  os::write_new_file(script.path(), fmt::format("@chcp 65001 >nul\r\n@call \"%CUDAUP_VCVARS%\" {} -vcvars_ver={} "
                                                ">nul\r\n@if errorlevel 1 exit /b 1\r\n@set\r\n",
                                                cl.parent_path().filename().string(), toolset.filename().string()));
  const auto [exit_code, output] =
      os::capture({value_of(environment, "COMSPEC"), "/d", "/c", "call", os::display(script.path())}, given, seconds);
  // PLATFORM would become the default of every MSBuild solution, .NET ones too.
  os::Environment changed;
  for (const auto& line : split(exit_code == 0 ? output : "", "\r\n")) {
    const auto equals = line.find('=');
    const auto name = os::variable_key(line.substr(0, equals));
    if (equals != std::string::npos && equals > 0 && name != "PROMPT" && name != "PLATFORM" &&
        trim(value_of(given, name)) != line.substr(equals + 1)) {
      changed[name] = line.substr(equals + 1);
    }
  }
  if (!changed.contains("INCLUDE")) {
    throw Error(Fault::other, given.at("CUDAUP_VCVARS") + " did not set up the compiler");
  }
  return changed;
}

Strings register_with_visual_studio(const Path& toolkit, const Path& record, const os::Environment& environment) {
  const auto source = toolkit / "extras" / "visual_studio_integration" / "MSBuildExtensions";
  const auto names = os::list_folder(source);
  if (names.empty()) {
    throw Error(Fault::input, "this toolkit has no MSBuild files", "install the Windows toolkit with -c compiler");
  }
  Strings folders;
  auto copies = read_record(record);
  for (const auto& folder : customization_folders(environment)) {
    for (const auto& name : names) {
      if (!fs::exists(folder / name) && fs::is_regular_file(source / name)) {
        add_once(copies, os::display(folder / name));
        os::replace_file(record, join(copies, "\n"));
        try {
          os::replace_file(folder / name, os::read_file(source / name).value_or(""));
        } catch (Error& error) {
          error.hint = "writing into Visual Studio needs an administrator; CMake's -T cuda=<folder> does not";
          throw;
        }
      }
    }
    folders.push_back(os::display(folder));
  }
  if (folders.empty()) {
    throw Error(Fault::other, "vswhere reports no Visual Studio with C++ tools",
                "install its C++ workload, or the Build Tools");
  }
  return folders;
}

void unregister_from_visual_studio(const Path& record) {
  for (const Path copy : read_record(record)) {
    if (copy.parent_path().filename() == "BuildCustomizations") {
      os::remove_file(copy);
    }
  }
  os::remove_all(record);
}

bool has_newer_registration(const Version& release, const os::Environment& environment) {
  for (const auto& folder : customization_folders(environment)) {
    for (const auto& file : os::list_folder(folder)) {
      std::string_view name = file;
      if (take_prefix(name, "CUDA ") && take_suffix(name, ".props") &&
          Version::try_parse(name).value_or(Version{}) > Version::parse(release.series())) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace cudaup
