#include "choose/decide.hpp"

#include "host/machine.hpp"
#include "jobs/locking.hpp"
#include "os/files.hpp"
#include "unit/support.hpp"

namespace cudaup::test {
namespace {

// "12.8 components=cublas"
Words words_in(const std::string& text) {
  Words words;
  for (const auto& item : split(text, " ")) {
    const auto sides = split(item, "=");
    words[sides.size() == 1 ? "cuda" : sides.front()] = sides.back();
  }
  return words;
}

// A home, a project folder, and a mirror of manifests. Its trees have receipts and a compiler, and nothing else.
class World {
 public:
  World() {
    for (const std::string release : {"12.8.0", "12.8.1", "12.9.1"}) {
      Json manifest;
      for (const std::string name : {"cuda_nvcc", "cuda_cudart", "cuda_cccl", "cuda_profiler_api", "cuda_nvrtc",
                                     "libcublas", "visual_studio_integration"}) {
        Sha256Hasher digest;
        digest.add(name + release);
        const Json archive{
            {"relative_path", name + release + ".tar.xz"}, {"size", 1}, {"sha256", digest.finish().hex()}};
        manifest[name] = {{"version", release}, {native_platform(), archive}};
      }
      os::replace_file(folder() / "mirror" / ManifestId{toolkit_product, release}.path(), compact(manifest),
                       os::Durability::cache);
    }
  }

  [[nodiscard]] const Path& folder() const { return scratch_.path(); }

  Context context(const char* place = "project") {
    os::make_folders(folder() / place);
    return {Home::at(folder() / "home"), folder() / place, {.mirrors = {(folder() / "mirror").string()}}, silence_};
  }

  Decision decision_on(const std::string& request, const Settings& settings, Purpose purpose, const char* place) {
    auto here = context(place);
    return decide(read_request(words_in(request), settings, purpose, here), settings, purpose, here);
  }

  void install(const std::string& request, const Settings& settings, const char* place) {
    const auto decision = decision_on(request, settings, Purpose::install, place);
    const auto& install = std::get<Install>(decision);
    const auto& selection = install.plan.selection;
    Toolkit toolkit{{.selection = selection, .file_list = "files-0.txt"}};
    toolkit.owner = install.destination.owner;
    toolkit.preferred_older_trees = preferred_older_trees(std::nullopt, selection, install.destination, context().home);
    for (const auto& [path, text] :
         std::map<Path, std::string>{{Toolkit::receipt_file(""), toolkit.receipt_text()},
                                     {Path(records_folder) / toolkit.file_list, write_file_list({})},
                                     {"version.json", toolkit.version_file()},
                                     {Path("bin") / os::program_file("nvcc"), ""}}) {
      os::replace_file(install.root / path, text, os::Durability::cache);
    }
  }

 private:
  os::Discarded scratch_{os::temporary_beside(fs::temp_directory_path() / "cudaup-test")};
  Silence silence_;
};

struct Case {
  Purpose purpose;
  std::string request;
  std::string options;   // upgrade, locked, prefix
  std::string state;     // steps, between semicolons
  std::string expected;  // "use" or "install", the release, then "cublas" if it is planned; or an exit code
};

void set_up(World& world, const std::string& state) {
  for (const auto& step : split(state, ";")) {
    const auto verb = split(step, " ").front();
    const auto rest = step.substr(verb.size());
    auto context = world.context();
    if (verb == "installed") {
      world.install(rest, {}, "elsewhere");
    } else if (verb == "installed-here") {
      world.install(rest, {}, "project");
    } else if (verb == "at-prefix") {
      world.install(rest, {.prefix = world.folder() / "prefix"}, "elsewhere");
    } else if (verb == "default") {
      require_home(context.home).set_default_words(words_in(rest));
    } else if (verb == "pinned") {
      os::replace_file(context.folder / version_file, rest);
    } else if (verb == "lock") {
      update_lock(words_in(rest + " platforms=" + native_platform()), false, context);
    } else {
      REQUIRE(verb == "lock-deleted");
      os::remove_all(context.folder / lock_file);
    }
  }
}

std::string outcome_of(const Case& one) {
  World world;
  set_up(world, one.state);
  const auto options = split(one.options, " ");
  const Settings settings{
      .prefix = contains(options, "prefix") ? std::optional(world.folder() / "prefix") : std::nullopt,
      .locked = contains(options, "locked"),
      .upgrade = contains(options, "upgrade")};
  try {
    const auto decision = world.decision_on(one.request, settings, one.purpose, "project");
    const auto& selection = choice_of(decision).plan.selection;
    return (std::holds_alternative<Install>(decision) ? "install " : "use ") + selection.release.text() +
           (selection.find("libcublas") != nullptr ? " cublas" : "");
  } catch (const Error& error) {
    return "exit " + std::to_string(static_cast<int>(error.fault));
  }
}

}  // namespace

TEST_CASE("decide, by purpose, lock, prefix, upgrade, default and what is installed") {
  using enum Purpose;
  const std::string blas = " components=compiler,cublas";
  const auto one = GENERATE_COPY(values<Case>({
      {install, "12", "", "", "install 12.9.1"},
      {run, "12", "", "", "install 12.9.1"},
      {activate, "12", "", "", "exit 3"},
      {install, "12", "", "installed 12.8.0", "use 12.8.0"},
      {activate, "12", "", "installed 12.8.0", "use 12.8.0"},
      {archives_only, "12", "", "installed 12.8.0", "install 12.9.1"},
      {install, "12" + blas, "", "installed 12.8.0", "install 12.8.0 cublas"},
      {activate, "12" + blas, "", "installed 12.8.0", "exit 3"},
      {install, "12", "", "installed 12.8.0 no-static=true", "use 12.8.0"},
      {run, "12" + blas + " static=true", "", "installed 12.8.0" + blas, "install 12.8.0 cublas"},
      {run, "12" + blas, "", "installed 12.8.0 static=true" + blas, "use 12.8.0 cublas"},
      {activate, "12", "", "installed 12.8.0 link-only=true" + blas, "exit 3"},
      {run, "12", "", "installed 12.8.0 link-only=true" + blas, "install 12.8.0"},
      {run, "12 link-only=true" + blas, "", "installed 12.8.0" + blas, "install 12.8.0 cublas"},
      {run, "12", "", "installed 12.8.0 no-static=true", "use 12.8.0"},
      {run, "12", "", "installed 12.8.0 runtime-only=true", "install 12.8.0"},
      {activate, "12", "", "installed 12.8.0 runtime-only=true", "use 12.8.0"},
      {activate, "12" + blas, "", "installed 12.8.0 runtime-only=true" + blas, "exit 3"},
      {run, "12.8", "", "installed 12.8.0; installed 12.8.1", "use 12.8.1"},
      {run, "12.8", "", "installed 12.8.0" + blas + "; installed 12.8.1", "use 12.8.0"},
      {run, "12.8 components=compiler", "", "installed 12.8.0" + blas + "; installed 12.8.1", "use 12.8.1"},
      {run, "12.8.1-adopted", "", "installed 12.8.1", "exit 3"},

      {install, "12.8", "upgrade", "installed 12.8.0" + blas, "install 12.8.1 cublas"},
      {run, "12.8", "upgrade", "installed 12.8.1", "use 12.8.1"},

      {install, "", "", "default 12.8" + blas, "install 12.8.1 cublas"},
      {install, "12.9", "", "default 12.8" + blas, "install 12.9.1"},
      {install, "", "", "default 12.8" + blas + "; pinned 12.9", "install 12.9.1"},
      {install, "", "prefix", "default 12.8" + blas, "install 12.8.1"},
      {install, "", "", "default 12.9; lock 12.8.0", "install 12.8.0"},

      {install, "12", "prefix", "installed 12.8.0", "install 12.9.1"},
      {install, "12", "prefix", "at-prefix 12.8.0", "use 12.8.0"},
      {install, "12" + blas, "prefix", "at-prefix 12.8.0", "install 12.8.0 cublas"},
      {install, "12.9", "prefix", "at-prefix 12.8.0", "exit 2"},
      {install, "12", "prefix upgrade", "at-prefix 12.8.0", "exit 2"},
      {run, "", "prefix", "pinned 12.9; at-prefix 12.8.0", "use 12.8.0"},
      {run, "", "prefix", "pinned 12.9", "exit 3"},

      {install, "", "locked", "", "exit 2"},
      {install, "", "", "lock 12.8.0; installed 12.8.0", "install 12.8.0"},
      {activate, "", "", "lock 12.8.0; installed-here", "use 12.8.0"},
      {activate, "12.8", "", "lock 12.8.0; installed-here; lock-deleted", "exit 3"},
      {archives_only, "", "", "lock 12.8.0; installed-here", "install 12.8.0"},
      {run, "12", "", "lock 12.8.0; installed 12.9.1", "install 12.8.0"},
      {run, "12.9", "", "lock 12.8.0; installed 12.9.1", "use 12.9.1"},
      {run, "12.9", "locked", "lock 12.8.0", "exit 2"},
      {run, blas, "", "lock 12.8.0", "install 12.8.0 cublas"},
      {run, blas, "locked", "lock 12.8.0", "exit 2"},
      {run, "components=cublas runtime-only=true", "locked", "lock 12.8.0" + blas, "install 12.8.0 cublas"},
      {run, "arch=121", "", "lock 12.8.0", "exit 3"},
      {run, "", "", "pinned 12.8; lock; pinned 12.9", "exit 2"},
      {run, "", "", "pinned 12.8.0; lock; pinned 12", "install 12.8.0"},
      {install, "", "upgrade", "pinned 12.8.0; lock; pinned 12", "install 12.9.1"},
      {install, "", "upgrade locked", "lock 12.8.0", "exit 2"},
      {install, "", "prefix", "lock 12.8.0", "install 12.8.0"},
      {run, "", "prefix", "lock 12.8.0; at-prefix 12.9.1", "use 12.9.1"},
      {run, "", "prefix locked", "lock 12.8.0; at-prefix 12.9.1", "exit 2"},
      {activate, "", "prefix locked", "lock 12.8.0; at-prefix 12.8.0", "use 12.8.0"},
  }));
  CAPTURE(one.purpose, one.request, one.options, one.state);
  CHECK(outcome_of(one) == one.expected);
}

}  // namespace cudaup::test
