#include "request/infer/python_packages.hpp"

#include <fmt/format.h>

#include "catalog/wheel_page.hpp"
#include "catalog/wheels.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "request/infer/programs.hpp"
#include "resolve/spec.hpp"

namespace cudaup {
namespace {

// Where a package's records are: a .dist-info folder in site-packages, or a file in a prefix's conda-meta.
struct Installed {
  std::string version;  // as it is spelled
  Path folder;
  std::string record;
};

class PackageReader {
 public:
  explicit PackageReader(const PythonPlaces& places) : places_(places) {
    for (const auto& folder : places.site_packages) {
      for (const auto& entry : os::readable_entries(folder)) {
        std::string_view stem = entry.name;
        if (const auto dash = stem.find('-'); take_suffix(stem, ".dist-info") && dash < stem.size()) {
          add(folded_project(stem.substr(0, dash)), PythonPackage::Manager::pip,
              {std::string(stem.substr(dash + 1)), folder, entry.name});
        }
      }
    }
    for (const auto& entry : os::readable_entries(places.root / "conda-meta")) {
      if (auto parts = split(entry.name, "-"); parts.size() > 2 && entry.name.ends_with(".json")) {
        const auto version = parts[parts.size() - 2];
        parts.resize(parts.size() - 2);
        add(join(parts, "-"), PythonPackage::Manager::conda, {version, places.root, entry.name});
      }
    }
  }

  Inference read(const FrameworkFacts::Row* chosen, const Intent& intent) {
    for (const auto& framework : framework_facts().frameworks) {
      read_framework(framework);
    }
    result_ = python_needs(packages_, chosen, intent);
    if (result_.claims.empty()) {
      return std::move(result_);
    }
    result_.python_folder = os::display(places_.own_site_packages);
    for (const auto& [framework, record] : records_) {
      if (std::ranges::find(result_.claims, framework->title, &ReleaseClaim::framework) != result_.claims.end()) {
        result_.frameworks.push_back(record);
      }
    }
    read_libraries(result_.claims.front().accepted.anchor()[0]);
    return std::move(result_);
  }

 private:
  void add(std::string name, PythonPackage::Manager manager, Installed installed) {
    if (const auto version = bears_on_cuda(name) ? leading_version(installed.version) : std::nullopt) {
      packages_.all.push_back({std::move(name), VersionRange::of(*version), manager});
      installed_.push_back(std::move(installed));
    }
  }

  [[nodiscard]] const Installed& place_of(const PythonPackage& package) const {
    return installed_.at(static_cast<std::size_t>(&package - packages_.all.data()));
  }

  [[nodiscard]] const PythonPackage* distribution(const Strings& globs) const {
    return find_first(packages_.all, [&](const PythonPackage& one) {
      return one.manager == PythonPackage::Manager::pip && matches_any(one.name, globs);
    });
  }

  // The folder from which Python would import the file. An editable install may record it only as an address.
  [[nodiscard]] std::optional<Path> folder_with(const std::string& file, const PythonPackage* package) const {
    auto folders = file.empty() ? std::vector<Path>{} : places_.site_packages;
    if (package != nullptr && !file.empty()) {
      const auto& place = place_of(*package);
      const auto words = split(read_metadata(place.folder / place.record / "direct_url.json"), "\"");
      if (const auto* url = find_first(words, [](const std::string& word) { return word.starts_with("file:///"); })) {
        folders.emplace_back(replace_all(url->substr(os::is_windows() ? 8 : 7), "%20", " "));
      }
    }
    const auto* found = find_first(folders, [&](const Path& folder) {
      std::error_code absent;
      return fs::exists(folder / file, absent);
    });
    return found != nullptr ? std::optional(*found) : std::nullopt;
  }

  // By the best of what it records.
  [[nodiscard]] std::optional<Version> release_of(const FrameworkBuild& build, const PythonPackage* package,
                                                  const std::string& recorded) const {
    const auto& framework = *build.framework;
    if (const auto version = recorded.empty() ? std::nullopt : recorded_version(recorded, framework.key)) {
      const auto* toolkit = find_first(
          build.requirements, [](const PythonPackage& one) { return one.name == framework_facts().toolkit_wheel; });
      const auto exact = toolkit != nullptr ? read_release(toolkit->versions.anchor().text()) : std::nullopt;
      return exact && exact->series() == version->series() ? exact : version;
    }
    if (!build.linked.claims.empty()) {
      return Version::parse(std::to_string(build.linked.claims.front().accepted.anchor()[0]));
    }
    if (package == nullptr) {
      return std::nullopt;
    }
    PythonPackage tagged;
    tagged.take_build_from(package->name);
    if (const auto* follows = framework.major_of.empty() ? nullptr : distribution({framework.major_of})) {
      tagged.cuda = Version::parse(std::to_string(follows->versions.anchor()[0]));
    }
    if (tagged.cuda || (!framework.file.empty() && recorded.find("'is_cuda_build', True") == std::string::npos)) {
      return tagged.cuda;
    }
    if (const auto* runtime = find_first(build.requirements, is_cuda_itself)) {
      tagged.take_build_from(runtime->name);
      return tagged.cuda.value_or(Version::parse(std::to_string(runtime->versions.anchor()[0])));
    }
    return build.known != nullptr ? std::optional(build.known->cuda) : std::nullopt;
  }

  void read_framework(const FrameworkFacts::Row& framework) {
    const auto* package = distribution(framework.distributions);
    const auto folder = folder_with(framework.file, package);
    if (package == nullptr && !folder) {
      return;
    }
    FrameworkBuild build{.framework = &framework, .title = framework.title};
    if (package != nullptr) {
      const auto& place = place_of(*package);
      build.title += " " + place.version;
      build.known = framework.build_of(package->versions.anchor());
      build.requirements = cuda_requirements_in(read_metadata(place.folder / place.record / "METADATA"));
    }
    if (const auto library = folder_with(framework.cuda_library, package)) {
      build.linked = scan_programs(*library / framework.cuda_library, framework.title).inference;
    }
    const auto release = release_of(build, package, folder ? read_metadata(*folder / framework.file) : "");
    if (!release) {
      packages_.has_cpu_build |= folder.has_value();
      return;
    }
    build.cuda = *release;
    build.why = fmt::format("{} was built with CUDA {}", build.title, release->text());
    packages_.frameworks.push_back(std::move(build));
    if (package != nullptr) {
      records_.emplace_back(&framework, os::display(place_of(*package).folder / place_of(*package).record));
    }
    if (folder && !framework.library_folder.empty()) {
      own_folders_.push_back(*folder / framework.library_folder);
    }
  }

  [[nodiscard]] std::optional<InstalledWheel> files_of(const PythonPackage& package) const {
    const auto& place = place_of(package);
    return InstalledWheel::read(place.folder, place.record.substr(0, place.record.rfind('.')));
  }

  void load_from(const PythonPackage& package, const std::optional<InstalledWheel>& wheel) {
    auto& folders = result_.expectations.environment.value().folders;
    if (package.manager == PythonPackage::Manager::conda) {
      add_once(folders, os::display(places_.root / "lib"));
    } else if (const auto* file = wheel ? find_first(wheel->files, InstalledWheel::is_library) : nullptr) {
      add_once(folders, os::display((wheel->site_packages / file->path).parent_path()));
    }
  }

  void read_libraries(std::uint32_t major) {
    for (const auto& package : packages_.all) {
      if (is_runtime(package) && package.versions.anchor()[0] == major) {
        load_from(package, package.manager == PythonPackage::Manager::pip ? files_of(package) : std::nullopt);
      }
    }
    for (const auto& row : wheel_facts().libraries) {
      const auto* package = package_of(row.component, major, packages_.all);
      if (package == nullptr || row.holds != WheelFacts::Holds::everything) {
        continue;
      }
      auto wheel = files_of(*package);
      load_from(*package, wheel);
      if (wheel) {
        const auto version = package->versions.anchor();
        result_.need({.component = row.component,
                      .why = "the environment has " + package->name,
                      .presence = ComponentRequest::Presence::incidental,
                      .version = row.plain_from == 0 ? std::optional(version) : std::nullopt,
                      .needs_only_stubs = true});
        result_.libraries.push_back({row.component, version, major, std::move(*wheel)});
      }
    }
    for (const auto& folder : own_folders_) {
      if (os::status(folder)) {
        add_once(result_.expectations.environment.value().folders, os::display(folder));
      }
    }
  }

  const PythonPlaces& places_;
  PythonPackages packages_;
  std::vector<Installed> installed_;  // one for each of those packages
  std::vector<std::pair<const FrameworkFacts::Row*, std::string>> records_;
  std::vector<Path> own_folders_;
  Inference result_;
};

}  // namespace

Inference read_python_packages(const PythonPlaces& places, const FrameworkFacts::Row* chosen, const Intent& intent) {
  return PackageReader(places).read(chosen, intent);
}

Strings frameworks_looked_for() {
  auto titles = map_to(framework_facts().frameworks, [](const auto& row) { return row.title; });
  titles.push_back("or " + framework_facts().runtime_wheel);
  return titles;
}

std::optional<Version> recorded_version(std::string_view python_source, const std::string& key) {
  constexpr std::size_t furthest = 40;
  const auto is_in_name = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
  };
  for (auto at = python_source.find(key); at != std::string_view::npos; at = python_source.find(key, at + 1)) {
    auto rest = python_source.substr(at + key.size(), furthest);
    rest = rest.substr(0, rest.find_first_of("\r\n)"));
    const auto number = rest.find_first_of(digits);
    const bool is_whole_word =
        (at == 0 || !is_in_name(python_source[at - 1])) && !rest.empty() && !is_in_name(rest.front());
    if (is_whole_word && number != std::string_view::npos && contains(std::string_view("'\""), rest[number - 1])) {
      if (auto version = leading_version(rest.substr(number)); version && version->size() > 1 && version->size() <= 3) {
        return version;
      }
    }
  }
  return std::nullopt;
}

std::vector<PythonPackage> cuda_requirements_in(std::string_view metadata) {
  std::vector<PythonPackage> packages;
  // The description follows the first empty line.
  for (const auto& line :
       split(metadata.substr(0, std::min(metadata.find("\n\n"), metadata.find("\r\n\r\n"))), "\r\n")) {
    std::string_view rest = line;
    try {
      // Its markers do not matter: a requirement for Linux says which CUDA the build for Windows holds.
      if (auto package = take_prefix(rest, "Requires-Dist:")
                             ? PythonPackage::parse(rest.substr(0, rest.find(';')), PythonPackage::Manager::pip)
                             : std::nullopt) {
        packages.push_back(std::move(*package));
      }
    } catch (const Error&) {
      // It is installed, so its other records say enough.
    }
  }
  return packages;
}

}  // namespace cudaup
