#include "resolve/selection.hpp"

#include <set>

#include "base/safe_path.hpp"
#include "catalog/libraries.hpp"
#include "resolve/component_list.hpp"

namespace cudaup {
namespace {

Archive read_archive(const Json& json) {
  auto archive = Archive::at(safe_path(json.at("path").get<std::string>()),
                             Sha256::parse(json.at("sha256").get<std::string>()), json.at("size").get<std::uint64_t>());
  if (archive.expected_size() == 0 || archive.size > largest_archive) {
    throw Error(Fault::input, "the size of " + archive.path + " is not between 1 byte and 64 GiB");
  }
  return archive;
}

Json write_archive(const Archive& archive) {
  return {{"path", archive.path}, {"sha256", archive.sha256.hex()}, {"size", archive.size}};
}

Component read_component(const Json& json) {
  const auto text = [&](const char* key) { return json.at(key).get<std::string>(); };
  Component component{.name = safe_name(text("name")),
                      .version = safe_name(text("version")),
                      .title = text("title"),
                      .license = text("license"),
                      .platform = platform_named(text("platform")).name,
                      .manifest = {safe_name(text("product")), Version::parse(text("label")).text()},
                      .archive = read_archive(json),
                      .filter = filter_named(text("filter"))};
  if (json.contains("wheel")) {
    component.wheel = read_archive(json.at("wheel"));
    if (!component.wheel->is_wheel()) {
      throw Error(Fault::input, quote(component.wheel->path) + " is not a wheel");
    }
  }
  component.environment = json.value("environment", "");
  if (component.is_from_environment() && !component.wheel) {
    throw Error(Fault::input, component.name + " names an environment and no wheel");
  }
  component.loaded_from = json.value("loaded_from", Strings{});
  std::ranges::sort(component.loaded_from);
  if (json.contains("taken")) {
    component.taken = Sha256::parse(text("taken"));
  }
  return component;
}

Json write_component(const Component& component) {
  Json json{{"name", component.name},
            {"version", component.version},
            {"title", component.title},
            {"license", component.license},
            {"platform", component.platform},
            {"product", component.manifest.product},
            {"label", component.manifest.label},
            {"filter", filter_name(component.filter)}};
  json.update(write_archive(component.archive));
  if (component.wheel) {
    json["wheel"] = write_archive(*component.wheel);
  }
  if (component.is_from_environment()) {
    json["environment"] = component.environment;
  }
  if (!component.loaded_from.empty()) {
    json["loaded_from"] = component.loaded_from;
  }
  if (!component.taken.hex().empty()) {
    json["taken"] = component.taken.hex();
  }
  return json;
}

const Manifest::Entry& enter(const Component& component, Manifest& manifest) {
  auto& entry = manifest.components[component.name];
  entry.title = component.title;
  entry.version = component.version;
  entry.license = component.license;
  entry.archives[component.platform][""] = component.archive;
  entry.defect.reset();
  return entry;
}

// Makes `own` serve for `other` too.
void widen(Component& own, const Component& other) {
  const bool is_covered = other.covers(own);
  own.filter = own.is_from_environment() ? own.filter : filter_covering(own.filter, other.filter);
  std::set<std::string> roots(own.loaded_from.begin(), own.loaded_from.end());
  roots.insert(other.loaded_from.begin(), other.loaded_from.end());
  own.loaded_from =
      own.loaded_from.empty() || other.loaded_from.empty() ? Strings{} : Strings(roots.begin(), roots.end());
  if (is_covered || (own.filter == Filter::none && other.filter == Filter::none && !own.is_locked)) {
    own.take_source_of(other);
  } else if (own.filter != Filter::link_only) {
    own.taken = {};
  }
}

// A link into an environment always gives way. A wheel cannot replace an archive that was kept whole.
bool rules_out(const Component& own, const Component& added) {
  const bool must_be_wheel = added.is_locked && added.wheel && !added.archive.is_wheel();
  const bool is_another = own.archive.sha256 != added.archive.sha256 && !own.is_from_environment();
  return is_another || (must_be_wheel && own.filter == Filter::none);
}

bool hold_the_same_files(const Component& a, const Component& b) {
  if (a.manifest.product == toolkit_product || a.name == b.name || a.platform != b.platform) {
    return false;
  }
  const auto* library = library_named(a.manifest.product);
  return library != nullptr && contains(library->exclusive, a.name) && contains(library->exclusive, b.name);
}

}  // namespace

std::uint64_t Component::download_size() const {
  constexpr std::uint64_t usual_ranges = 300 * kibibyte;
  if (is_from_environment()) {
    return 0;
  }
  return comes_by_ranges() ? std::min(carrier().expected_size(), usual_ranges) : carrier().expected_size();
}

bool Component::covers(const Component& other) const {
  const bool has_same_source =
      carrier().sha256 == other.carrier().sha256 && (filter != Filter::link_only || taken == other.taken);
  const bool source_is_allowed =
      other.is_locked || other.is_from_environment() ? has_same_source : !(other.forbids_wheel && carrier().is_wheel());
  const bool has_its_libraries =
      loaded_from.empty() || (!other.loaded_from.empty() && std::ranges::includes(loaded_from, other.loaded_from));
  return same_place(other) && archive.sha256 == other.archive.sha256 && filter_covers(filter, other.filter) &&
         source_is_allowed && has_its_libraries;
}

void Component::take_source_of(const Component& other) {
  wheel = other.wheel;
  environment = other.environment;
  taken = filter == Filter::link_only ? other.taken : Sha256();
  is_locked = other.is_locked;
}

int Selection::format() const {
  const auto is_new = [](const Component& one) {
    return one.carrier().is_wheel() || one.filter == Filter::link_only || !one.loaded_from.empty();
  };
  return std::ranges::any_of(components, is_new) ? format_with_sources : stored_format;
}

Selection Selection::from_json(const Json& json) {
  Selection selection{.release = Version::parse(json.at("release").get<std::string>()),
                      .platform = platform_named(json.at("platform").get<std::string>()).name,
                      .components = map_to(json.at("components"), read_component)};
  for (const auto& [platform, names] : json.at("offered").items()) {
    selection.offered[platform] = split(names.get<std::string>(), " ");
  }
  selection.left_out = json.value("left_out", Strings{});
  return selection;
}

Json Selection::to_json() const {
  Json json{{"release", release.text()},
            {"platform", platform},
            {"components", map_to(components, write_component)},
            {"offered", Json::object()}};
  for (const auto& [key, names] : offered) {
    json["offered"][key] = join(names, " ");
  }
  if (!left_out.empty()) {
    json["left_out"] = left_out;
  }
  return json;
}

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
  return std::ranges::any_of(components, [&](const Component& own) { return own.covers(wanted); });
}

bool Selection::covers(const Selection& wanted) const {
  return release == wanted.release && platform == wanted.platform &&
         std::ranges::none_of(wanted.components, [&](const Component& component) { return !covers(component); });
}

bool Selection::can_take(const Selection& other) const {
  const auto clashes = [&](const Component& added) {
    return std::ranges::any_of(components, [&](const Component& own) {
      return (own.same_place(added) && rules_out(own, added)) || hold_the_same_files(own, added);
    });
  };
  return release == other.release && platform == other.platform && std::ranges::none_of(other.components, clashes);
}

void Selection::add(const Selection& other) {
  for (const auto& added : other.components) {
    if (auto* own = find_first(components, [&](const Component& known) { return known.same_place(added); })) {
      widen(*own, added);
    } else {
      components.push_back(added);
    }
  }
  for (const auto& [key, names] : other.offered) {
    for (const auto& name : names) {
      add_once(offered[key], name);
    }
  }
  for (const auto& name : other.left_out) {
    add_once(left_out, name);
  }
  std::erase_if(left_out, [&](const std::string& name) { return find(name) != nullptr; });
  std::ranges::sort(left_out);
  sort();
}

void Selection::take_sources_of(const Selection& other) {
  for (auto& component : components) {
    if (const auto* theirs = find_first(other.components, [&](const Component& one) { return one.covers(component); });
        theirs != nullptr && !component.is_locked) {
      component.take_source_of(*theirs);
    }
  }
}

void Selection::sort() {
  const auto rank = [&](const Component& c) { return std::tuple(c.platform != platform, c.platform, c.name); };
  std::sort(components.begin(), components.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

const Component* Selection::find(std::string_view name) const {
  return find_first(components, [&](const Component& c) { return c.name == name && c.platform == platform; });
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

std::uint64_t Selection::download_size() const {
  std::set<std::string> counted;
  std::uint64_t total = 0;
  for (const auto& component : components) {
    total += counted.insert(component.carrier().path).second ? component.download_size() : 0;
  }
  return total;
}

std::string Selection::key() const {
  Strings parts{release.text(), platform};
  for (const auto& component : components) {
    parts.insert(parts.end(),
                 {component.name, component.platform, component.archive.sha256.hex(), filter_name(component.filter)});
    if (component.wheel || !component.taken.hex().empty()) {
      parts.push_back(component.carrier().sha256.hex() + component.taken.hex());
    }
    append(parts, component.loaded_from);
  }
  return fingerprint(join(parts, " "));
}

}  // namespace cudaup
