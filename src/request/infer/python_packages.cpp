#include "request/infer/python_packages.hpp"

#include <fmt/format.h>

#include "catalog/frameworks.hpp"
#include "catalog/libraries.hpp"
#include "catalog/wheel_page.hpp"
#include "catalog/wheels.hpp"
#include "os/filesystem.hpp"
#include "os/machine.hpp"
#include "resolve/spec.hpp"

namespace cudaup {
namespace {

using Presence = ComponentRequest::Presence;

struct Distribution {
  std::string name;  // as PEP 503 folds it
  std::string version;
  Path site_packages;
  std::string dist_info;
};

// Less what follows its numbers, such as ".post1" or "+cu128".
std::optional<Version> leading_version(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  take_suffix(text, ".");
  return Version::try_parse(text);
}

// The CUDA major that a wheel of this project is for, if `name` is one.
std::optional<std::uint32_t> major_of(const WheelFacts::Row& row, const std::string& name, std::uint32_t if_plain) {
  const auto number = parse_number(split_off_number(name).second);
  const auto major = number ? static_cast<std::uint32_t>(*number) : std::max(if_plain, row.plain_from);
  return row.project_for(major) == name ? std::optional(major) : std::nullopt;
}

class PackageReader {
 public:
  explicit PackageReader(const PythonPlaces& places) : places_(places) {
    for (const auto& folder : places.site_packages) {
      for (const auto& entry : os::list_folder(folder)) {
        std::string_view stem = entry;
        if (const auto dash = stem.find('-'); take_suffix(stem, ".dist-info") && dash < stem.size()) {
          distributions_.push_back(
              {folded_project(stem.substr(0, dash)), std::string(stem.substr(dash + 1)), folder, entry});
        }
      }
    }
  }

  Inference read() {
    for (const auto& framework : framework_facts().frameworks) {
      read_framework(framework);
    }
    // Wheels that are left over beside a build for the CPU say nothing.
    if (!result_.claims.empty() || !has_cpu_build_) {
      read_runtime();
    }
    if (!result_.claims.empty()) {
      result_.python_folder = os::display(places_.site_packages.empty() ? places_.root : places_.site_packages.front());
      result_.needs.insert(result_.needs.begin(), {"compiler", result_.claims.front().why});
      read_libraries();
      for (auto& need : result_.needs) {
        need.needs_only_stubs = true;
      }
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] const Distribution* distribution(const Strings& globs) const {
    return find_first(distributions_, [&](const Distribution& one) { return matches_any(one.name, globs); });
  }

  void claim(const std::string& who, const Version& release, bool is_firm = false) {
    result_.claim({VersionRange::parse(std::to_string(release[0])), VersionRange::of(release),
                   fmt::format("{} CUDA {}", who, release.text()), is_firm});
  }

  void read_framework(const FrameworkFacts::Row& framework) {
    const auto* installed = distribution(framework.distributions);
    const auto title = framework.title + (installed != nullptr ? " " + installed->version : "");
    std::optional<Version> release;
    const auto* folder = framework.file.empty() ? nullptr : find_first(places_.site_packages, [&](const Path& site) {
      return os::status(site / framework.file).has_value();
    });
    if (folder != nullptr) {
      release = recorded_version(read_metadata(*folder / framework.file), framework.key);
      has_cpu_build_ |= !release;
    } else if (framework.file.empty() && installed != nullptr) {
      const auto words = split(installed->name, "-");
      const auto* tag = find_first(words, [](const std::string& word) { return word.starts_with("cuda"); });
      release = tag != nullptr ? read_release(*tag) : std::nullopt;
    }
    if (!release) {
      return;
    }
    if (installed != nullptr) {
      result_.frameworks.push_back(os::display(installed->site_packages / installed->dist_info));
    }
    const bool has_pins = framework.pins_its_wheels && installed != nullptr;
    const auto pins =
        has_pins ? exact_requirements(read_metadata(installed->site_packages / installed->dist_info / "METADATA"))
                 : std::map<std::string, Version>{};
    const auto toolkit = pins.find(framework_facts().toolkit_wheel);
    const auto exact = toolkit != pins.end() ? read_release(toolkit->second.text()) : std::nullopt;
    claim(title + " was built with", exact && exact->series() == release->series() ? *exact : *release,
          framework.pins_its_wheels);
    for (const auto& component : framework.needs) {
      result_.need({component, "the headers of " + title + " include it"});
    }
    for (const auto& component : framework.may_need) {
      result_.need({component, "extensions of " + title + " often include it", Presence::optional});
    }
    take_pins(pins, title, *release);
  }

  // The versions of cudart and cuBLAS tell the updates of a series apart.
  void take_pins(const std::map<std::string, Version>& pins, const std::string& title, const Version& release) {
    const auto runtime = pins.find(fmt::format("{}-cu{}", framework_facts().runtime_wheel, release[0]));
    if (runtime != pins.end() && runtime->second.series() == release.series()) {
      result_.need({"cuda_cudart", title + " requires it", Presence::required, runtime->second, true});
    }
    for (const auto& row : wheel_facts().libraries) {
      const auto pin = pins.find(row.project_for(release[0]));
      if (pin != pins.end() && row.component == "libcublas") {
        result_.need({row.component, title + " requires it", Presence::required, pin->second, true});
      } else if (pin != pins.end() && row.plain_from == 0 && !os::is_windows()) {  // There they are inside it.
        result_.need({row.component, title + " requires it", Presence::optional, pin->second});
      }
    }
  }

  // Where the frameworks give only a major, or there are none, the installed runtime tells the rest.
  void read_runtime() {
    const auto& facts = framework_facts();
    if (std::ranges::any_of(result_.claims,
                            [](const ReleaseClaim& one) { return one.preferred.anchor().size() > 1; })) {
      return;
    }
    const auto fits = [&](const std::optional<Version>& version) {
      return version && version->size() > 1 &&
             (result_.claims.empty() || result_.claims.front().accepted.holds(*version));
    };
    const auto prefer = [&](const std::string& who, const Version& version) {
      claim(who, Version::parse(version.series()));
      result_.claims.front().preferred = VersionRange::parse(version.series());
    };
    for (const auto& one : distributions_) {
      if (const auto version = leading_version(one.version);
          matches_any(one.name, {facts.runtime_wheel, facts.runtime_wheel + "-cu*"}) && fits(version)) {
        prefer(one.name + " is of", *version);
        result_.need({"cuda_cudart", "the environment has " + one.name, Presence::required, version, true});
        return;
      }
    }
    for (const auto& file : os::list_folder(places_.root / "conda-meta")) {
      std::string_view rest = file;
      if (const auto version = take_prefix(rest, facts.conda_package + "-") ? leading_version(rest) : std::nullopt;
          fits(version)) {
        prefer("conda's " + facts.conda_package + " says", *version);
        return;
      }
    }
  }

  void read_libraries() {
    const auto major = result_.claims.front().accepted.anchor()[0];
    for (const auto& row : wheel_facts().libraries) {
      const auto* one = find_first(
          distributions_, [&](const Distribution& other) { return major_of(row, other.name, major) == major; });
      const auto version = one != nullptr ? leading_version(one->version) : std::nullopt;
      auto wheel = version ? InstalledWheel::read(one->site_packages, one->dist_info) : std::nullopt;
      if (version && wheel) {
        result_.need({row.component, "the environment has " + one->name, Presence::incidental,
                      row.plain_from == 0 ? version : std::nullopt});
        result_.libraries.push_back({row.component, *version, major, std::move(*wheel)});
      }
    }
  }

  const PythonPlaces& places_;
  std::vector<Distribution> distributions_;
  Inference result_;
  bool has_cpu_build_ = false;
};

}  // namespace

Inference read_python_packages(const PythonPlaces& places) {
  return PackageReader(places).read();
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

std::map<std::string, Version> exact_requirements(std::string_view metadata) {
  std::map<std::string, Version> pins;
  // The description follows the first empty line.
  for (const auto& line :
       split(metadata.substr(0, std::min(metadata.find("\n\n"), metadata.find("\r\n\r\n"))), "\r\n")) {
    std::string_view rest = line;
    if (!take_prefix(rest, "Requires-Dist:")) {
      continue;
    }
    rest = trim(rest.substr(0, rest.find(';')));
    const auto equals = rest.find("==");
    if (const auto version =
            equals == std::string_view::npos ? std::nullopt : leading_version(trim(rest.substr(equals + 2)))) {
      pins.emplace(folded_project(rest.substr(0, rest.find_first_of("[(= "))), *version);
    }
  }
  return pins;
}

}  // namespace cudaup
