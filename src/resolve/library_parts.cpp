#include "resolve/library_parts.hpp"

#include <fmt/format.h>

#include "catalog/apt_index.hpp"
#include "catalog/nvidia_servers.hpp"
#include "catalog/wheel_page.hpp"
#include "catalog/wheels.hpp"
#include "resolve/toolkit_parts.hpp"

namespace cudaup {
namespace {

struct Wanted {
  Strings components;
  std::vector<VersionRange> pins;
  bool with_libraries = false;
  ComponentRequest widest{.needs_only_stubs = true, .presence = ComponentRequest::Presence::incidental};
};

// Keyed by position in the table, where a library comes before those that it needs.
using Wants = std::map<const Library*, Wanted>;

void want(Wants& wants, const ComponentRequest& requested) {
  auto& wanted = wants[requested.library];
  add_once(wanted.components, requested.name);
  wanted.with_libraries |= requested.with_libraries;
  wanted.widest.needs_only_stubs &= requested.needs_only_stubs;
  wanted.widest.static_libraries = std::max(wanted.widest.static_libraries, requested.static_libraries);
  wanted.widest.presence = std::max(wanted.widest.presence, requested.presence);
  if (!requested.pin.is_open()) {
    wanted.pins.push_back(requested.pin);
  }
}

// A pin may be longer than any label, as cuDNN 9.10.2.21 is; the manifest then has the last word.
bool pin_allows(const VersionRange& pin, const Version& label) {
  return pin.holds(label) || pin.holds(label.newest()) ||
         (!pin.is_open() && std::is_eq(pin.anchor().compare_to_prefix(label)));
}

class Chooser {
 public:
  Chooser(const Request& request, const Version& release, const Platform& platform, CatalogView& catalog)
      : request_(request), release_(release), platform_(platform), catalog_(catalog) {}

  // Settles the first library, going back on a version whose dependencies are not available.
  LibraryParts choose(Wants wants) {
    if (wants.empty()) {
      return {};
    }
    const auto& library = *wants.begin()->first;
    const auto wanted = std::move(wants.begin()->second);
    wants.erase(wants.begin());

    std::optional<LibraryParts> doubtful;
    LibraryParts failure;
    const bool needs_static = request_.requires_static(wanted.widest);
    auto labels = labels_of(library, needs_static);
    const auto kept = value_of(request_.kept_labels, library.product);
    if (!kept.empty()) {
      labels.push_back(Version::parse(kept));
    }
    const bool had_wheels =
        std::erase_if(labels, [&](const Version& label) {
          return (needs_static || request_.forbids_wheels) && label.text().ends_with(wheel_label_ending);
        }) > 0;
    if (needs_static && had_wheels) {
      failure.verdict.refusals.push_back(fmt::format("the wheels of {} have no static library", library.title));
    }
    for (auto label = labels.rbegin(); label != labels.rend(); ++label) {
      if (std::ranges::any_of(wanted.pins, [&](const VersionRange& pin) { return !pin_allows(pin, *label); })) {
        continue;
      }
      auto verdict = check(library, *label);
      const bool is_sure = verdict.doubts.empty() || label->text() == kept;
      if (!is_sure && doubtful) {
        continue;
      }
      auto parts = verdict.refused() ? LibraryParts{} : take(library, wanted, *label, wants);
      parts.verdict.add(verdict);
      if (parts.verdict.refused()) {
        failure.verdict.add({.refusals = {parts.verdict.refusals.front()}, .gaps = parts.verdict.gaps});
      } else if (is_sure) {
        for (const auto& gap : failure.verdict.gaps) {
          parts.verdict.notes.push_back(gap + ", so an older version is taken");
        }
        return parts;
      } else {
        doubtful = std::move(parts);
      }
    }
    if (!failure.verdict.refused()) {
      const auto pins = map_to(wanted.pins, [](const VersionRange& pin) { return pin.text(); });
      const bool is_too_old =
          !labels.empty() && !wanted.pins.empty() && wanted.pins.front().anchor().newest() < labels.front();
      failure.verdict.refusals.push_back(
          pins.empty() ? fmt::format("the server or mirror has no {} for {}", library.title, platform_.name)
                       : fmt::format("there is no {} {}{}", library.title, join(pins, " that is also "),
                                     is_too_old ? " among NVIDIA's archives, which start at " +
                                                      labels.front().text().substr(0, labels.front().text().find('-'))
                                                : ""));
    }
    return doubtful ? std::move(*doubtful) : std::move(failure);
  }

  // Why no version of it can serve, by the built-in data alone. Empty where one could, if only a mirror had it.
  [[nodiscard]] std::string objection_to(const ComponentRequest& requested) const {
    const auto& labels = requested.library->labels;
    const auto fits_here = [&](const Version& label) { return !check(*requested.library, label).refused(); };
    return std::ranges::any_of(labels, fits_here) ? "" : check(*requested.library, labels.back()).refusals.front();
  }

 private:
  // The one to prefer comes last.
  std::vector<Version> labels_of(const Library& library, bool needs_static = false) {
    static const std::vector<Version> none;
    auto labels = catalog_.labels(library.product, library.labels);
    std::erase_if(labels, [&](const Version& label) {
      const auto* own =
          find_first(library.unlisted, [&](const Library::Unlisted& one) { return one.label == label.text(); });
      return own != nullptr && own->platform != platform_.name;
    });
    if (!library.packages.empty() && (needs_static || !library.apt_only_for_static) &&
        server_facts().apt_platforms.contains(platform_.name)) {
      const auto& packaged = catalog_.labels(apt_listing(platform_.name, library.product), none);
      labels.insert(labels.begin(), packaged.begin(), packaged.end());
      if (!library.apt_only_for_static) {
        std::ranges::stable_sort(labels);
      }
    }
    const auto* wheels = wheel_facts().library(library.components.front());
    if (wheels != nullptr && wheels->is_the_catalog && !request_.forbids_wheels &&
        wheel_facts().has_wheel(wheels->component, platform_.name)) {
      append(labels, catalog_.labels(wheel_folder(wheels->project_for(release_[0])), none));
    }
    return labels;
  }

  // NCCL became a dependency after toolkits had been locked and mirrored without it, and those still serve.
  bool can_have(const Library& library) {
    const auto is_offered_here = [&](const Version& label) {
      return !check(library, label).refused() && catalog_.manifest({library.product, label.text()}).exists;
    };
    const auto* wheels = wheel_facts().library(library.components.front());
    const auto labels = labels_of(library);
    return wheels == nullptr || !wheels->is_the_catalog || std::any_of(labels.rbegin(), labels.rend(), is_offered_here);
  }

  [[nodiscard]] Verdict check(const Library& library, const Version& label) const {
    const auto& support = library.support_at(label);
    const auto name = [&] {
      const auto* next = &support + 1;
      const bool is_last = next == library.versions.data() + library.versions.size();
      return library.title + (support.since == Version{} ? "" : " from " + support.since.text()) +
             (is_last ? "" : " before " + next->since.text());
    };
    Verdict verdict;
    if (!library.platforms.allows(platform_)) {
      verdict.refusals.push_back(fmt::format("{} is not published for {}", library.title, platform_.name));
    }
    if (!support.cuda.holds(release_)) {
      verdict.object(support.unconfirmed, fmt::format("{} needs CUDA {}", name(), support.cuda.in_words()));
    }
    const auto own_build = "cuda" + (library.is_for_one_series ? release_.series() : std::to_string(release_[0])) + ".";
    if (!label.suffix().empty() && !label.suffix().starts_with(own_build) && !label.suffix().starts_with("any.")) {
      verdict.refusals.push_back(fmt::format("{} {} is for another CUDA", library.title, label.text()));
    }
    if (request_.glibc && !platform_.is_windows() && *request_.glibc < support.glibc) {
      verdict.refusals.push_back(fmt::format("{} needs glibc {}", name(), support.glibc.text()));
    }
    for (const auto& target : request_.arch.targets) {
      if (const auto& own = *target.architecture; own.number < support.sm_min || own.number > support.sm_max) {
        verdict.refusals.push_back(fmt::format("{} does not support sm_{}", name(), own.name));
      }
    }
    for (const auto& doubt : support.doubts) {
      if (applies(doubt)) {
        verdict.object(true, fmt::format("{} {}: {}", library.title, label.text(), doubt.why));
      }
    }
    return verdict;
  }

  [[nodiscard]] bool applies(const Library::Doubt& doubt) const {
    const auto is_meant = [&](const GpuCode& target) {
      return doubt.sm.holds(Version::parse(std::to_string(target.architecture->number)));
    };
    return doubt.cuda.holds(release_) && (doubt.sm.is_open() || std::ranges::any_of(request_.arch.targets, is_meant)) &&
           (doubt.linux_driver.is_open() ||
            (request_.driver && !platform_.is_windows() && doubt.linux_driver.holds(request_.driver->newest())));
  }

  LibraryParts take(const Library& library, const Wanted& wanted, const Version& label, Wants rest) {
    Strings notes;
    for (const auto& [product, range] :
         wanted.with_libraries ? library.support_at(label).needs : std::vector<Dependency>{}) {
      const auto* needed = library_named(product);
      if (can_have(*needed)) {
        auto dependency = dependency_of(wanted.widest);
        dependency.name = needed->components.front();
        dependency.pin = range;
        dependency.library = needed;
        want(rest, dependency);
      } else if (!catalog_.is_closed()) {
        notes.push_back(
            fmt::format("{} needs {}, which is not available here, and is left out", library.title, needed->title));
      }
    }
    // The others first: where they fail, this manifest need not be fetched.
    auto parts = choose(std::move(rest));
    if (parts.verdict.refused()) {
      return parts;
    }
    append(parts.verdict.notes, notes);
    const ManifestId id{library.product, label.text()};
    const auto [exists, manifest] = catalog_.manifest(id);
    for (const auto& name : library.components) {
      const bool is_required = contains(wanted.components, name);
      const auto* entry =
          manifest != nullptr && manifest->components.contains(name) ? &manifest->components.at(name) : nullptr;
      if (!is_required && !(library.together && entry != nullptr)) {
        continue;
      }
      if (const auto objection = objection_to_wheel(library, entry, wanted); !objection.empty()) {
        parts.verdict.refusals.push_back(objection);
      } else if (exists && (manifest == nullptr || fits(entry, wanted, label))) {
        auto contents = request_.contents_for(wanted.widest);
        // From apt, static libraries are another large download, so they come only by name.
        contents.static_libraries &= !id.label.ends_with(deb_label_ending) || request_.requires_static(wanted.widest);
        auto component = make_component(name, entry, id, platform_, release_, contents);
        component.demand = is_required ? demand_of(wanted.widest) : Component::Demand::implied;
        add_packages_with(component, library, manifest, parts);
        parts.components.push_back(std::move(component));
      } else if (is_required) {
        const bool is_partial = manifest != nullptr && manifest->is_partial;
        catalog_.note_gap(id, is_partial ? Gap::decisive : Gap::minor);
        if (is_partial && !is_offered(entry)) {
          parts.verdict.gaps.push_back(fmt::format("the mirror lacks {} {} for CUDA {} on {}", library.title,
                                                   label.text(), release_[0], platform_.name));
        }
        parts.verdict.refusals.push_back(fmt::format("no such archive of {} is published for CUDA {} on {}",
                                                     library.title, release_[0], platform_.name));
      }
    }
    for (const auto& name : library.needs) {
      parts.toolkit_needs.push_back(dependency_of(wanted.widest));
      parts.toolkit_needs.back().name = name;
    }
    return parts;
  }

  // apt splits a library into packages for its headers, its programs and more.
  void add_packages_with(Component& main, const Library& library, const Manifest* manifest, LibraryParts& parts) const {
    const auto* own =
        manifest != nullptr && main.manifest.label.ends_with(deb_label_ending) ? library.package(main.name) : nullptr;
    if (own != nullptr) {
      main.demand = std::min(main.demand, Component::Demand::named);  // Its static libraries are in one of the others.
    }
    for (const auto& name : own != nullptr ? own->with : Strings{}) {
      const auto* entry = manifest->components.contains(name) ? &manifest->components.at(name) : nullptr;
      if (!library.package(name)->is_needed_for(main.contents) ||
          std::ranges::count(parts.components, name, &Component::name) > 0) {
        continue;
      }
      if (is_offered(entry)) {
        parts.components.push_back(make_component(name, entry, main.manifest, platform_, release_, main.contents));
      } else if (name == own->with.front() || library.package(name)->holds == "static") {
        parts.verdict.refusals.push_back(fmt::format("the apt repository has no {} for {} {}",
                                                     library.package(name)->deb, library.title, main.version));
      }
    }
  }

  // Empty for a wheel that pip would take too, and for any other archive.
  std::string objection_to_wheel(const Library& library, const Manifest::Entry* entry, const Wanted& wanted) const {
    const auto* archive = entry != nullptr ? entry->archive_for(platform_.name, release_) : nullptr;
    if (archive == nullptr || !archive->is_wheel()) {
      return "";
    }
    const auto is_exact = [&](const VersionRange& pin) {
      return pin.single() != nullptr && pin.single()->text() == entry->version;
    };
    if (entry->is_yanked && std::ranges::none_of(wanted.pins, is_exact)) {
      return fmt::format("{} {} was yanked, so only a pin of that very version gets it", library.title, entry->version);
    }
    const auto& glibc = request_.glibc ? request_.glibc : request_.host_glibc;
    const auto needed = oldest_glibc_for(archive->path);
    return glibc && *glibc < needed ? fmt::format("the wheel of {} needs glibc {}", library.title, needed.text()) : "";
  }

  bool is_offered(const Manifest::Entry* entry) const {
    return entry != nullptr && entry->archive_for(platform_.name, release_) != nullptr;
  }

  bool fits(const Manifest::Entry* entry, const Wanted& wanted, const Version& label) const {
    if (!is_offered(entry)) {
      return false;
    }
    const auto version = Version::try_parse(entry->version).value_or(label);
    return std::ranges::none_of(wanted.pins,
                                [&](const VersionRange& pin) { return !pin.holds(label) && !pin.holds(version); });
  }

  const Request& request_;
  const Version& release_;
  const Platform& platform_;
  CatalogView& catalog_;
};

}  // namespace

LibraryParts choose_libraries(const Request& request, const Version& release, const Platform& platform,
                              CatalogView& catalog) {
  Wants wants;
  for (const auto& requested : request.components) {
    if (requested.library != nullptr && requested.is_wanted_on(platform) && requested.is_required()) {
      want(wants, requested);
    }
  }
  for (const auto& [library, wanted] : wants) {
    const auto& names = wanted.components;
    if (std::count_if(library->exclusive.begin(), library->exclusive.end(),
                      [&](const std::string& name) { return contains(names, name); }) > 1) {
      return {.verdict = {.refusals = {join(library->exclusive, " and ") + " hold the same files"}}};
    }
  }
  Chooser chooser(request, release, platform, catalog);
  auto parts = chooser.choose(wants);
  Strings notes;
  Strings left_out;
  for (const auto& requested : request.components) {
    if (requested.library == nullptr || requested.is_required() || parts.verdict.refused()) {
      continue;
    }
    auto more = wants;
    want(more, requested);
    auto with_it = chooser.choose(more);
    const auto objection = with_it.verdict.refused() ? chooser.objection_to(requested) : "";
    if (!objection.empty()) {
      notes.push_back(fmt::format("{} is left out: {}", requested.typed, objection));
    } else if (with_it.verdict.refused() && catalog.may_leave_out(requested.name)) {
      left_out.push_back(requested.name);
    } else {
      wants = std::move(more);
      parts = std::move(with_it);
    }
  }
  append(parts.verdict.notes, notes);
  parts.left_out = std::move(left_out);
  return parts;
}

}  // namespace cudaup
