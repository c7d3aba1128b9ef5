#include "host/fetched_compilers.hpp"

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "catalog/conda.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

const std::string compiler_receipt = "receipt.json";

Path program_in(const Path& folder, const Compiler& compiler) {
  return folder / "bin" / (compiler.family == "gcc" ? "g++" : "clang++");
}

os::FileLock lock_compiler(const Home& home, const std::string& name, Reporter& reporter) {
  os::require_own_folder(home.host_compilers());
  return os::FileLock::take(home.workspaces() / (name + ".lock"), os::File::Lock::exclusive, "installing " + name,
                            reporter, Cancel::root());
}

// conda's gcc gives every program the environment's whole lib/ as a run path, which would hide the system's zlib and
// more.
void drop_run_path_from_specs(const Path& prefix, const Path& gcc_folder) {
  for (const auto& version : os::list_folder(gcc_folder)) {
    if (const auto specs = os::read_file(gcc_folder / version / "specs")) {
      os::replace_file(gcc_folder / version / "specs", replace_all(*specs, "-rpath " + (prefix / "lib").string(), ""),
                       os::Durability::cache);
    }
  }
}

void link_runtime_libraries(const Path& folder) {
  os::make_folders(folder / "runtime");
  for (const auto& name : os::list_folder(folder / "conda" / "lib")) {
    if (matches_any(name, conda_facts().runtime_libraries)) {
      os::make_link("../conda/lib/" + name, folder / "runtime" / name);
    }
  }
}

void write_scripts(const Path& folder, const Compiler& compiler, const std::string& triple) {
  const auto prefix = folder / "conda";
  const bool is_gcc = compiler.family == "gcc";
  const auto word = [](const Path& path) { return shell_quoted(path.string()); };
  const auto own_options =
      is_gcc ? ""
             : fmt::format("--target={} --gcc-toolchain={} -B{}", triple, word(prefix), word(prefix / triple / "bin"));
  os::make_folders(folder / "bin");
  for (const std::string name : {is_gcc ? "g++" : "clang++", is_gcc ? "gcc" : "clang"}) {
    const auto program = prefix / "bin" / (is_gcc ? triple + "-" + name : name);
    const auto settings = fmt::format(
        "#!/bin/sh\nprogram={} runtime={} own_root={} multiarch={}-linux-gnu\nset -- {} \"$@\"\n", word(program),
        word(folder / "runtime"), word(prefix / triple / "sysroot"), os::processor_name(), own_options);
    os::write_new_file(folder / "bin" / name, settings + std::string(embedded("src/host/compiler.sh")),
                       {.executable = true});
  }
}

void require_working(const Path& folder, const Compiler& compiler) {
  constexpr int seconds = 120;
  const os::Discarded source(folder / "trial.cpp");
  const os::Discarded program(folder / "trial");
  os::write_new_file(source.path(), "#include <string>\nint main() { return std::to_string(1).empty(); }\n");
  const os::Environment environment{{"PATH", "/usr/bin:/bin"}, {"TMPDIR", folder.string()}};
  auto result =
      os::capture({program_in(folder, compiler).string(), source.path().string(), "-o", program.path().string()},
                  environment, seconds);
  result = result.exit_code == 0 ? os::capture({program.path().string()}, environment, seconds) : result;
  Cancel::root().check();
  if (result.exit_code != 0) {
    throw Error(Fault::unsatisfiable, "it cannot build a program that runs on this system",
                "choose another with --host-compiler")
        .because(quote(result.output));
  }
}

}  // namespace

std::vector<HostCompiler> fetched_compilers(const Home& home) {
  std::vector<HostCompiler> compilers;
  for (const auto& one : home.with_sites()) {
    for (const auto& name : os::list_folder(one.host_compilers())) {
      const auto folder = one.host_compilers() / name;
      if (const auto compiler = Compiler::try_parse(name);
          compiler && os::status(folder / compiler_receipt) && os::status(program_in(folder, *compiler))) {
        compilers.push_back({*compiler, program_in(folder, *compiler), true});
      }
    }
  }
  std::ranges::stable_sort(compilers, std::greater(),
                           [](const HostCompiler& one) { return std::pair(one.family == "gcc", one.version); });
  return compilers;
}

Path folder_of_fetched(const HostCompiler& compiler) {
  return compiler.path.parent_path().parent_path();
}

Path conda_folder(const Home& home) {
  return home.workspaces() / "conda";
}

void install_compiler(const Home& home, const Compiler& compiler, const Conda& conda, Reporter& reporter) {
  const auto lock = lock_compiler(home, compiler.word(), reporter);
  const auto folder = home.host_compilers() / compiler.word();
  if (os::status(folder / compiler_receipt) && os::status(program_in(folder, compiler))) {
    return;  // Whoever had the lock installed it.
  }
  if (const auto text = folder.string(); shell_word(text) != text) {
    throw Error(Fault::input, "conda's compilers do not work in " + quote(text),
                "set CUDAUP_HOME to a folder without spaces or special characters");
  }
  lock.share_with_children();
  reporter.info(fmt::format("fetching {} from conda-forge", compiler.title()));
  os::remove_all(folder);
  os::make_folders(folder);
  try {
    // A conda environment cannot be moved, so it is made in its place.
    const auto triple = replace_all(os::processor_name(), "ppc64le", "powerpc64le") + "-conda-linux-gnu";
    conda.create(folder / "conda", compiler, os::processor_name());
    drop_run_path_from_specs(folder / "conda", folder / "conda" / "lib" / "gcc" / triple);
    link_runtime_libraries(folder);
    write_scripts(folder, compiler, triple);
    require_working(folder, compiler);
    os::flush_filesystem(folder);
    os::replace_file(folder / compiler_receipt, pretty({{"format", stored_format}, {"compiler", compiler.word()}}));
  } catch (const Error& error) {
    os::remove_all(folder);
    throw error.within("cannot install " + compiler.title());
  }
  home.note_change();
}

void remove_compiler(const Home& home, const std::string& name, Reporter& reporter) {
  const auto home_lock = home.lock(os::File::Lock::shared, reporter);
  const auto lock = lock_compiler(home, name, reporter);
  os::remove_file(home.host_compilers() / name / compiler_receipt);
  os::remove_all(home.host_compilers() / name);
  home.note_change();
}

std::vector<Path> compiler_leftovers(const Home& home) {
  std::vector<Path> folders;
  for (const auto& name : os::list_folder(home.host_compilers())) {
    const auto folder = home.host_compilers() / name;
    const auto compiler = Compiler::try_parse(name);
    const auto is_ours = [](const std::string& entry) {
      return entry == "conda" || entry == "bin" || entry == "runtime" || entry.starts_with("trial") ||
             os::is_temporary(entry);
    };
    // CUDAUP_HOME may hold a user's own folder of this name.
    if (compiler && compiler->word() == name && os::status(folder / "conda") &&
        std::ranges::all_of(os::list_folder(folder), is_ours)) {
      folders.push_back(folder);
    }
  }
  return folders;
}

}  // namespace cudaup
