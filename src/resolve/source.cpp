#include "resolve/source.hpp"

#include "base/overloaded.hpp"
#include "base/safe_path.hpp"

namespace cudaup {
namespace {

template <std::size_t index = 0>
Source source_named(const std::string& name, const Archive& file) {
  if constexpr (index < std::variant_size_v<Source>) {
    using Kind = std::variant_alternative_t<index, Source>;
    return name == Kind::name ? Kind{file} : source_named<index + 1>(name, file);
  } else {
    throw Error(Fault::input, quote(name) + " is not a source");
  }
}

}  // namespace

Source whole(const Archive& file) {
  if (file.is_installer()) {
    return Installer{file};
  }
  if (file.format == Archive::Format::deb) {
    return Deb{file};
  }
  return file.is_wheel() ? Source(Wheel{file}) : Redist{file};
}

const Archive& file_of(const Source& source) {
  return std::visit([](const auto& kind) -> const Archive& { return kind.file; }, source);
}

const WheelMember* member_of(const Source& source) {
  const auto* members = std::get_if<WheelMembers>(&source);
  return members != nullptr && members->member ? &*members->member : nullptr;
}

std::string identity_of(const Source& source) {
  const auto what_is_taken = Overloaded{[](const ZipParts& parts) { return "/" + parts.digest.hex(); },
                                        [](const WheelMembers& members) { return "/members/" + members.record.hex(); },
                                        [](const auto& /*whole*/) { return std::string(); }};
  return file_of(source).sha256.hex() + std::visit(what_is_taken, source);
}

Sha256 digest_from_json(const Json& json, const char* key) {
  return json.contains(key) ? Sha256::parse(json.at(key).get<std::string>()) : Sha256();
}

Archive archive_from_json(const Json& json) {
  auto archive = Archive::at(safe_path(json.at("path").get<std::string>()),
                             Sha256::parse(json.at("sha256").get<std::string>()), json.at("size").get<std::uint64_t>());
  if (archive.expected_size() == 0 || archive.size > largest_archive) {
    throw Error(Fault::input, "the size of " + archive.path + " is not between 1 byte and 64 GiB");
  }
  return archive;
}

Source source_from_json(const Json& json) {
  auto source = source_named(json.at("source").get<std::string>(), archive_from_json(json));
  const auto read_rest = Overloaded{
      [&](ZipParts& parts) { parts.digest = digest_from_json(json, "taken"); },
      [&](WheelMembers& members) { members.record = digest_from_json(json, "record"); },
      [&](Environment& environment) { environment.site_packages = json.at("environment").get<std::string>(); },
      [](auto& /*plain*/) {}};
  std::visit(read_rest, source);
  return source;
}

Json archive_json(const Archive& archive) {
  return {{"path", archive.path}, {"sha256", archive.sha256.hex()}, {"size", archive.size}};
}

Json source_json(const Source& source) {
  Json json = archive_json(file_of(source));
  json["source"] = std::visit([](const auto& kind) { return kind.name; }, source);
  if (const auto* parts = std::get_if<ZipParts>(&source); parts != nullptr && !parts->digest.hex().empty()) {
    json["taken"] = parts->digest.hex();
  }
  if (const auto* members = std::get_if<WheelMembers>(&source); members != nullptr && !members->record.hex().empty()) {
    json["record"] = members->record.hex();
  }
  if (const auto* environment = std::get_if<Environment>(&source)) {
    json["environment"] = environment->site_packages;
  }
  return json;
}

}  // namespace cudaup
