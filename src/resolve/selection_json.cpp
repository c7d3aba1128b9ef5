#include "resolve/selection_json.hpp"

#include "base/safe_path.hpp"
#include "catalog/platforms.hpp"

namespace cudaup {
namespace {

Component read_identity(const Json& json) {
  const auto text = [&](const char* key) { return json.at(key).get<std::string>(); };
  return {.name = safe_name(text("name")),
          .version = safe_name(text("version")),
          .title = text("title"),
          .license = text("license"),
          .platform = platform_named(text("platform")).name,
          .manifest = {safe_name(text("product")), Version::parse(text("label")).text()},
          .archive = archive_from_json(json)};
}

Json identity_json(const Component& component) {
  Json json{{"name", component.name},           {"version", component.version},
            {"title", component.title},         {"license", component.license},
            {"platform", component.platform},   {"product", component.manifest.product},
            {"label", component.manifest.label}};
  json.update(archive_json(component.archive));
  return json;
}

std::optional<Archive> read_wheel(const Json& json) {
  const auto wheel = json.contains("wheel") ? std::optional(archive_from_json(json.at("wheel"))) : std::nullopt;
  if (wheel && !wheel->is_wheel()) {
    throw Error(Fault::input, quote(wheel->path) + " is not a wheel");
  }
  return wheel;
}

Strings read_loaded_from(const Json& json) {
  auto stems = json.value("loaded_from", Strings{});
  std::ranges::sort(stems);
  return stems;
}

// Formats 1 and 2 gave a component one filter and one source.
Part read_only_part(const Json& json, const Archive& archive) {
  static const std::map<std::string, Contents> filters{{"none", Contents::everything()},
                                                       {"no-static", Contents::usual()},
                                                       {"runtime-only", Contents::runtime_only()},
                                                       {"link-only", Contents::link_only()}};
  const auto filter = filters.find(json.at("filter").get<std::string>());
  if (filter == filters.end()) {
    throw Error(Fault::input, quote(json.at("filter").dump()) + " is not a filter");
  }
  const auto file = read_wheel(json).value_or(archive);
  Part part{whole(file), filter->second};
  part.contents.static_libraries &= !file.is_wheel();
  part.contents.loaded_from = read_loaded_from(json);
  if (json.contains("environment")) {
    part.source = Environment{file, json.at("environment").get<std::string>()};
  } else if (part.contents.has_stubs() && (file.is_wheel() || file.format == Archive::Format::zip)) {
    part.source = ZipParts{file, digest_from_json(json, "taken")};
  }
  return part;
}

Component read_installed_component(const Json& json) {
  auto component = read_identity(json);
  if (!json.contains("parts")) {
    component.add_part(read_only_part(json, component.archive));
  }
  for (const auto& stored : member(json, "parts")) {
    Part part{source_from_json(stored), Contents::parse(stored.at("contents").get<std::string>())};
    part.contents.loaded_from = read_loaded_from(stored);
    component.add_part(part);
  }
  if (component.parts.empty()) {
    throw Error(Fault::input, component.name + " has no source");
  }
  return component;
}

Json installed_component_json(const Component& component) {
  Json json = identity_json(component);
  for (const auto& [source, contents] : component.parts) {
    Json part = source_json(source);
    part["contents"] = contents.text();
    if (!contents.loaded_from.empty()) {
      part["loaded_from"] = contents.loaded_from;
    }
    json["parts"].push_back(std::move(part));
  }
  return json;
}

Component read_pinned_component(const Json& json) {
  if (json.contains("environment")) {
    throw Error(Fault::input, "it takes files from a Python environment");
  }
  auto component = read_identity(json);
  pin_sources(component, read_wheel(json), {digest_from_json(json, "taken"), digest_from_json(json, "record")});
  return component;
}

Json pinned_component_json(const Component& component) {
  Json json = identity_json(component);
  if (const auto* wheel = component.source<Wheel>()) {
    json["wheel"] = archive_json(wheel->file);
    if (!wheel->record.hex().empty()) {
      json["record"] = wheel->record.hex();
    }
  }
  if (const auto* parts = component.source<ZipParts>()) {
    json["taken"] = parts->digest.hex();
  }
  return json;
}

Selection read_selection(const Json& json, Component (*read_component)(const Json&)) {
  Selection selection{.release = Version::parse(json.at("release").get<std::string>()),
                      .platform = platform_named(json.at("platform").get<std::string>()).name,
                      .components = map_to(json.at("components"), read_component)};
  for (const auto& [platform, names] : json.at("offered").items()) {
    selection.offered[platform] = split(names.get<std::string>(), " ");
  }
  selection.left_out = json.value("left_out", Strings{});
  selection.too_costly = json.value("too_costly", Strings{});
  return selection;
}

Json selection_json(const Selection& selection, Json (*component_json)(const Component&)) {
  Json json{{"release", selection.release.text()},
            {"platform", selection.platform},
            {"components", map_to(selection.components, component_json)},
            {"offered", Json::object()}};
  for (const auto& [platform, names] : selection.offered) {
    json["offered"][platform] = join(names, " ");
  }
  if (!selection.left_out.empty()) {
    json["left_out"] = selection.left_out;
  }
  if (!selection.too_costly.empty()) {
    json["too_costly"] = selection.too_costly;
  }
  return json;
}

}  // namespace

Selection read_installed(const Json& json) {
  return read_selection(json, read_installed_component);
}

Json installed_json(const Selection& selection) {
  return selection_json(selection, installed_component_json);
}

Selection read_pinned(const Json& json) {
  return read_selection(json, read_pinned_component);
}

Json pinned_json(const Selection& selection) {
  return selection_json(selection, pinned_component_json);
}

void pin_sources(Component& component, const std::optional<Archive>& wheel, const PartDigests& digests) {
  const auto& archive = component.archive;
  component.parts.clear();
  if (!digests.link_parts.hex().empty()) {
    component.add_part({ZipParts{wheel.value_or(archive), digests.link_parts}, Contents::link_only()});
  }
  if (wheel) {
    component.add_part({Wheel{*wheel, digests.record},
                        component.has_wheel_only_for_stubs() ? Contents::link_only() : Contents::usual()});
  }
  component.add_part({whole(archive), archive.is_wheel() ? Contents::usual() : Contents::everything()});
}

}  // namespace cudaup
