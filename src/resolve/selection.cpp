#include "resolve/selection.hpp"

#include <set>

#include "base/safe_path.hpp"
#include "catalog/libraries.hpp"
#include "resolve/component_list.hpp"

namespace cudaup {
namespace {

const Manifest::Entry& enter(const Component& component, Manifest& manifest) {
  auto& entry = manifest.components[component.name];
  entry.title = component.title;
  entry.version = component.version;
  entry.license = component.license;
  entry.archives[component.platform][""] = component.archive;
  entry.defect.reset();
  return entry;
}

// An environment's files stand in for the locked ones, as they are of the locked version.
bool is_pinned(const Part& part, const Component& locked) {
  const auto* ranges = std::get_if<ZipParts>(&part.source);
  const auto* pinned_ranges = locked.source<ZipParts>();
  if (ranges != nullptr && pinned_ranges != nullptr) {
    return identity_of(*ranges) == identity_of(*pinned_ranges);
  }
  const auto* members = std::get_if<WheelMembers>(&part.source);
  if (const auto* wheel = locked.source<Wheel>(); members != nullptr && wheel != nullptr) {
    return !wheel->record.hex().empty() &&
           identity_of(*members) == identity_of(WheelMembers{wheel->file, wheel->record});
  }
  const auto is_its_file = [&](const Part& pinned) {
    return file_of(pinned.source).sha256 == file_of(part.source).sha256;
  };
  return std::holds_alternative<Environment>(part.source) || std::ranges::any_of(locked.parts, is_its_file);
}

bool hold_the_same_files(const Component& a, const Component& b) {
  if (a.manifest.product == toolkit_product || a.name == b.name || a.platform != b.platform) {
    return false;
  }
  const auto* library = library_named(a.manifest.product);
  return library != nullptr && contains(library->exclusive, a.name) && contains(library->exclusive, b.name);
}

}  // namespace

Catalog Selection::as_catalog() const {
  std::map<ManifestId, Manifest> manifests;
  auto& toolkit = manifests[{toolkit_product, release.text()}];
  for (const auto& [key, names] : offered) {
    for (const auto& name : names) {
      toolkit.components[name].archives[key][""] = {};
    }
  }
  for (const auto& component : components) {
    const auto& entry = enter(component, manifests[component.manifest]);
    // A separate cuBLAS also answers a request for the toolkit's.
    if (const auto own = toolkit.components.find(component.name); own != toolkit.components.end()) {
      own->second = entry;
    }
  }
  Catalog catalog{.closed = true, .left_out = left_out};
  for (auto& [id, manifest] : manifests) {
    catalog.listings[id.product].push_back(Version::parse(id.label));
    catalog.manifests[id] = std::make_shared<Manifest>(std::move(manifest));
  }
  return catalog;
}

void Selection::lay_over(Catalog& catalog) const {
  for (const auto& component : components) {
    // A manifest that has not been read yet stays so, as it may hold what else is wanted.
    if (const auto known = catalog.manifests.find(component.manifest); known != catalog.manifests.end()) {
      auto manifest = known->second ? std::make_shared<Manifest>(*known->second) : std::make_shared<Manifest>();
      enter(component, *manifest);
      known->second = std::move(manifest);
    }
  }
}

std::map<std::string, std::string> Selection::library_labels() const {
  std::map<std::string, std::string> labels;
  for (const auto& component : components) {
    if (component.manifest.product != toolkit_product) {
      labels.emplace(component.manifest.product, component.manifest.label);
    }
  }
  return labels;
}

bool Selection::covers(const Component& wanted) const {
  const auto* own = find(wanted);
  const auto is_held = [&](const Part& part) { return own->has_part(part); };
  // Several parts may give together what none gives alone.
  return own != nullptr && own->same_version(wanted) &&
         (own->part_with(wanted.contents) != nullptr ||
          (wanted.parts.size() > 1 && std::ranges::all_of(wanted.parts, is_held)));
}

bool Selection::covers(const Selection& wanted) const {
  return release == wanted.release && platform == wanted.platform &&
         std::ranges::none_of(wanted.components, [&](const Component& component) { return !covers(component); });
}

bool Selection::knows_what_is_left_out_of(const Selection& other) const {
  const auto is_known = [&](const Strings& names, const Strings& known) {
    return std::ranges::all_of(names,
                               [&](const std::string& name) { return contains(known, name) || find(name) != nullptr; });
  };
  return is_known(other.left_out, left_out) && is_known(other.too_costly, too_costly);
}

bool Selection::follows(const Selection& locked) const {
  return locked.can_take(*this) && std::ranges::all_of(components, [&](const Component& own) {
           const auto* pinned = locked.find(own);
           return pinned == nullptr ||
                  std::ranges::all_of(own.parts, [&](const Part& part) { return is_pinned(part, *pinned); });
         });
}

bool Selection::can_take(const Selection& other) const {
  const auto clashes = [&](const Component& added) {
    return std::ranges::any_of(components, [&](const Component& own) {
      return (own.same_place(added) && !own.same_version(added)) || hold_the_same_files(own, added);
    });
  };
  return release == other.release && platform == other.platform && std::ranges::none_of(other.components, clashes);
}

void Selection::add(const Selection& other) {
  for (const auto& added : other.components) {
    if (auto* own = find_first(components, [&](const Component& known) { return known.same_place(added); })) {
      own->contents = own->contents.merged(added.contents);
      for (const auto& part : added.parts) {
        own->add_part(part);
      }
    } else {
      components.push_back(added);
    }
  }
  for (const auto& [key, names] : other.offered) {
    for (const auto& name : names) {
      add_once(offered[key], name);
    }
  }
  for (const auto list : {&Selection::left_out, &Selection::too_costly}) {
    for (const auto& name : other.*list) {
      add_once(this->*list, name);
    }
    std::erase_if(this->*list, [&](const std::string& name) { return find(name) != nullptr; });
    std::ranges::sort(this->*list);
  }
  sort();
}

void Selection::sort() {
  const auto rank = [&](const Component& c) { return std::tuple(c.platform != platform, c.platform, c.name); };
  std::sort(components.begin(), components.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

const Component* Selection::find(std::string_view name) const {
  return find_first(components, [&](const Component& c) { return c.name == name && c.platform == platform; });
}

const Component* Selection::find(const Component& like) const {
  return find_first(components, [&](const Component& own) { return own.same_place(like); });
}

bool Selection::uses_an_environment() const {
  return std::ranges::any_of(components, [](const Component& one) { return one.source<Environment>() != nullptr; });
}

Strings Selection::stubbed_libraries() const {
  Strings names;
  for (const auto& component : components) {
    if (component.contents.has_stubs()) {
      add_once(names, short_name(component.name));
    }
  }
  return names;
}

Strings Selection::targets() const {
  Strings result;
  for (const auto& component : components) {
    if (component.platform != platform) {
      add_once(result, component.platform);
    }
  }
  return result;
}

std::string Selection::component_names() const {
  Strings names;
  for (const auto& component : components) {
    const auto& manifest = component.manifest;
    add_once(names, short_name(component.name) + (manifest.product == toolkit_product ? "" : "@" + manifest.label));
  }
  return join(names, " ");
}

std::string Selection::key() const {
  Strings words{release.text(), platform};
  for (const auto& component : components) {
    append(words, {component.name, component.platform, component.archive.sha256.hex(), component.contents.text()});
    append(words, component.contents.loaded_from);
    append(words, map_to(component.parts, [](const Part& part) { return identity_of(part.source); }));
  }
  return fingerprint(join(words, " "));
}

}  // namespace cudaup
