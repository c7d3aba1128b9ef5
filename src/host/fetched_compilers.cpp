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

std::string conda_triple() {
  return replace_all(os::processor_name(), "ppc64le", "powerpc64le") + "-conda-linux-gnu";
}

// The program that the script of this name starts.
Path conda_program(const Path& folder, const Compiler& compiler, const std::string& name) {
  return folder / "conda" / "bin" / (compiler.family == "gcc" ? conda_triple() + "-" + name : name);
}

bool seems_present(const Path& folder, const Compiler& compiler) {
  const auto script = program_in(folder, compiler);
  std::error_code absent;
  return os::status(folder / compiler_receipt) && os::status(script) &&
         fs::exists(conda_program(folder, compiler, script.filename().string()), absent);
}

std::uint64_t checksum_of_file(const Path& path) {
  Checksummer sum;
  os::read_pieces(os::File::open(path), [&](std::string_view piece) { sum.add(piece); });
  return sum.finish();
}

// By path. conda's own records are left out, as it may rewrite them.
Json checksums_under(const Path& folder) {
  Json checksums = Json::object();
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    Cancel::root().check();
    const auto path = entry.path().lexically_relative(folder).generic_string();
    if (!entry.is_symlink() && entry.is_regular_file() && !path.starts_with("conda/conda-meta/")) {
      checksums[path] = checksum_of_file(entry.path());
    }
  }
  return checksums;
}

// Keeps `cudaup run` from starting with it while the result is held.
std::optional<os::File> claim(const Path& folder, bool force) {
  const auto receipt = folder / compiler_receipt;
  auto file = os::status(receipt) ? std::optional(os::File::open_to_lock(receipt)) : std::nullopt;
  if (!force && file && file->try_lock(os::File::Lock::exclusive) == os::File::LockOutcome::busy) {
    throw Error(Fault::other, os::display(folder) + " is in use by a command that `cudaup run` started",
                "wait for it to end, or add --force");
  }
  return file;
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

void write_scripts(const Path& folder, const Compiler& compiler) {
  const auto triple = conda_triple();
  const auto prefix = folder / "conda";
  const bool is_gcc = compiler.family == "gcc";
  const auto word = [](const Path& path) { return shell_quoted(path.string()); };
  auto own_options =
      is_gcc ? ""
             : fmt::format("--target={} --gcc-toolchain={} -B{}", triple, word(prefix), word(prefix / triple / "bin"));
  // conda's .cfg files add the environment's include/ and lib/, which hide the system's iconv and zlib.
  constexpr unsigned first_clang_with_option = 16;
  if (!is_gcc && compiler.version[0] >= first_clang_with_option) {
    own_options += " --no-default-config";
  }
  const auto gcc = is_gcc ? compiler.version : Version::parse(conda_facts().gcc_for(compiler.version));
  os::make_folders(folder / "bin");
  os::make_folders(folder / "runtime" / "system");
  os::write_new_file(folder / "runtime" / "system" / "libstdc++.so", "INPUT(-l:libstdc++.so.6)\n");
  for (const std::string name : {is_gcc ? "g++" : "clang++", is_gcc ? "gcc" : "clang"}) {
    const auto program = conda_program(folder, compiler, name);
    const auto settings = fmt::format(
        "#!/bin/sh\nprogram={} runtime={} own_root={} multiarch={}-linux-gnu cxx_library={}\nset -- {} \"$@\"\n",
        word(program), word(folder / "runtime"), word(prefix / triple / "sysroot"), os::processor_name(),
        conda_facts().cxx_library_of(gcc), own_options);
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
      if (const auto compiler = Compiler::try_parse(name); compiler && seems_present(folder, *compiler)) {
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
  if (seems_present(folder, compiler)) {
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
    conda.create(folder / "conda", compiler, os::processor_name());
    drop_run_path_from_specs(folder / "conda", folder / "conda" / "lib" / "gcc" / conda_triple());
    link_runtime_libraries(folder);
    write_scripts(folder, compiler);
    require_working(folder, compiler);
    os::flush_filesystem(folder);
    os::replace_file(
        folder / compiler_receipt,
        pretty({{"format", stored_format}, {"compiler", compiler.word()}, {"checksums", checksums_under(folder)}}));
  } catch (const Error& error) {
    os::remove_all(folder);
    throw error.within("cannot install " + compiler.title());
  }
  home.note_change();
}

Strings compiler_names(const Home& home) {
  auto names = os::list_folder(home.host_compilers());
  std::erase_if(names, [&](const std::string& name) {
    return !Compiler::try_parse(name) || !os::status(home.host_compilers() / name / compiler_receipt);
  });
  return names;
}

std::vector<Damage> find_compiler_damage(const Home& home, const std::string& name) {
  const auto folder = home.host_compilers() / name;
  const Json receipt = Json::parse(os::read_own_file(folder / compiler_receipt).value_or(""), nullptr, false);
  std::vector<Damage> damage;
  if (!receipt.is_object()) {
    return {{{.path = compiler_receipt}, "damaged"}};
  }
  check_format(receipt);
  for (const auto& [path, checksum] : member(receipt, "checksums").items()) {
    Cancel::root().check();
    if (std::error_code absent; !fs::is_regular_file(folder / path, absent)) {
      damage.push_back({{.path = path}, "missing"});
    } else if (checksum != checksum_of_file(folder / path)) {
      damage.push_back({{.path = path}, "changed"});
    }
  }
  // Receipts before format 3 have no checksums.
  if (damage.empty() && !seems_present(folder, Compiler::parse(name))) {
    damage.push_back({{.path = "conda/bin"}, "missing"});
  }
  return damage;
}

os::File hold_in_use(const HostCompiler& compiler) {
  auto file = os::File::open_if_present(folder_of_fetched(compiler) / compiler_receipt);
  if (!file || file->try_lock(os::File::Lock::shared) == os::File::LockOutcome::busy) {
    throw Error(Fault::other, compiler.title() + " is being removed", "run the command again");
  }
  return std::move(*file);
}

void remove_compiler(const Home& home, const std::string& name, bool force, Reporter& reporter) {
  const auto home_lock = home.lock(os::File::Lock::shared, reporter);
  const auto lock = lock_compiler(home, name, reporter);
  const auto claimed = claim(home.host_compilers() / name, force);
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
