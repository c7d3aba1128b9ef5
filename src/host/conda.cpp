#include "host/conda.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "catalog/conda.hpp"
#include "fetch/download.hpp"
#include "os/files.hpp"
#include "os/machine.hpp"

namespace cudaup {
namespace {

std::string package_of(const std::string& family, const std::string& processor) {
  return replace_all(conda_facts().packages.at(family), "{subdir}", conda_facts().subdirs.at(processor));
}

std::optional<Path> users_program(const os::Environment& environment) {
  for (const char* name : {"micromamba", "mamba", "conda"}) {
    if (auto program = os::find_program(name, value_of(environment, "PATH"))) {
      return program;
    }
  }
  // Their shell set-up may leave only a function, and one of these.
  for (const char* variable : {"MAMBA_EXE", "CONDA_EXE"}) {
    if (Path program = value_of(environment, variable); program.is_absolute() && os::status(program)) {
      return program;
    }
  }
  return std::nullopt;
}

void fetch_micromamba(const Path& path, const Conda::Search& search, Reporter& reporter) {
  const auto* known =
      find_first(conda_facts().micromamba, [](const auto& row) { return row.processor == os::processor_name(); });
  const auto elsewhere = value_of(search.environment, "CUDAUP_MICROMAMBA_URL");
  if (known == nullptr || (elsewhere.empty() && (search.has_a_mirror || search.mirrors.offline))) {
    throw Error(Fault::unsatisfiable, "fetching a compiler needs micromamba, mamba or conda, and none is on PATH",
                "put one on PATH, set up to reach conda-forge or a copy of it")
        .because(known == nullptr ? "cudaup knows no digest of micromamba for this processor"
                                  : "cudaup does not fetch micromamba while it is offline or has a mirror");
  }
  Address address{search.mirrors, ""};
  address.mirrors.origins = {Origin::parse(elsewhere.empty() ? known->url : elsewhere)};
  const auto archive = Archive::at("micromamba", Sha256::parse(known->sha256), known->size);
  const auto progress = reporter.track("micromamba", archive.size);
  const os::Discarded draft(os::temporary_beside(path));
  const os::Discarded spool(os::temporary_beside(path));
  download(archive, spool.path(), address, *progress, reporter, Cancel::root(),
           [&](ByteSource& source, const Cancel& cancel) {
             std::string bytes(source.complete(cancel), '\0');
             source.read(0, bytes, cancel);
             os::remove_file(draft.path());
             os::write_new_file(draft.path(), bytes, {.executable = true});
           });
  os::flush_filesystem(path.parent_path());
  os::rename(draft.path(), path);
}

// micromamba and conda nest the records differently.
void gather_versions(const Json& json, const std::string& package, std::vector<Version>& versions) {
  if (member(json, "name") == package && member(json, "version").is_string()) {
    if (const auto version = Version::try_parse(json.at("version").get<std::string>())) {
      add_once(versions, *version);
    }
  } else if (json.is_structured()) {
    for (const auto& inner : json) {
      gather_versions(inner, package, versions);
    }
  }
}

Error conda_failure(const Path& program, const std::string& output) {
  constexpr std::size_t most_lines = 6;
  Error error(Fault::network, program.filename().string() + " failed",
              "check that it can install from conda-forge, as it is set up");
  const auto lines = split(output, "\r\n");
  for (auto i = lines.size() - std::min(lines.size(), most_lines); i < lines.size(); ++i) {
    error.causes.push_back(printable(without_credentials(lines[i].substr(0, 300))));
  }
  return error;
}

}  // namespace

Conda Conda::find(const Search& search, Reporter& reporter) {
  auto environment = search.environment;
  environment["CONDA_REGISTER_ENVS"] = environment["MAMBA_REGISTER_ENVS"] = "false";
  auto program = users_program(environment);
  if (!program) {
    program = search.own_folder / "micromamba";
    environment["MAMBA_ROOT_PREFIX"] = (search.own_folder / "root").string();
    if (!os::status(*program)) {
      fetch_micromamba(*program, search, reporter);
    }
  }
  return {*program, std::move(environment), search.mirrors.offline};
}

std::string Conda::run(Strings arguments, const std::string& processor) const {
  constexpr int seconds = 3600;
  arguments.insert(arguments.begin(), program_.string());
  append(arguments, {"-c", conda_facts().channel, "--override-channels"});
  if (offline_) {
    arguments.emplace_back("--offline");
  }
  auto environment = environment_;
  environment["CONDA_SUBDIR"] = conda_facts().subdirs.at(processor);
  const auto [exit_code, output] = os::capture(arguments, environment, seconds);
  Cancel::root().check();
  if (exit_code != 0) {
    throw conda_failure(program_, output);
  }
  return output;
}

std::vector<Version> Conda::versions_of(const std::string& family, const std::string& processor) const {
  const auto package = package_of(family, processor);
  const auto output = run({"search", "--json", package}, processor);
  // Its warnings come mixed in, before or after.
  const auto begin = output.starts_with('{') ? 0 : output.find("\n{");
  const auto end = output.rfind("\n}");
  std::vector<Version> versions;
  if (begin < end && end != std::string::npos) {
    gather_versions(parse_json(std::string_view(output).substr(begin, end + 2 - begin)), package, versions);
  }
  if (versions.empty()) {
    throw conda_failure(program_, "it finds no package " + package);
  }
  std::ranges::sort(versions, std::greater());
  return versions;
}

void Conda::create(const Path& prefix, const Compiler& compiler, const std::string& processor) const {
  Strings arguments{"create",
                    "-y",
                    "-q",
                    "-p",
                    prefix.string(),
                    package_of(compiler.family, processor) + "==" + compiler.version.text()};
  if (compiler.family == "clang") {
    arguments.push_back(package_of("gcc", processor) + "=" + conda_facts().gcc_for(compiler.version));
  }
  std::ignore = run(arguments, processor);
}

}  // namespace cudaup
