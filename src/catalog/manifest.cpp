#include "catalog/manifest.hpp"

#include "base/safe_path.hpp"
#include "catalog/data.hpp"
#include "catalog/installers.hpp"
#include "catalog/nvidia_servers.hpp"
#include "catalog/wheels.hpp"

namespace cudaup {
namespace {

Archive read_archive(const Json& json, const std::string& product) {
  const auto& size = json.at("size");
  const auto bytes = parse_number(size.is_string() ? size.get<std::string>() : size.dump());
  if (!bytes || *bytes == 0 || *bytes > largest_archive) {
    throw Error(Fault::integrity, "the size " + quote(size.dump()) + " is not between 1 byte and 64 GiB");
  }
  return Archive::at(path_named_from(product + "/redist/", json.at("relative_path").get<std::string>()),
                     Sha256::parse(json.at("sha256").get<std::string>()), *bytes);
}

// Some manifests give no variants and list only one major's build, which then shows only in its name:
// "..._cuda12-archive".
std::string variant_in_name(const std::string& path) {
  const auto name = path.substr(path.rfind('/') + 1);
  for (auto at = name.find("cuda"); at != std::string::npos; at = name.find("cuda", at + 1)) {
    const auto number = name.substr(at + 4, name.find_first_not_of(digits, at + 4) - at - 4);
    if (number.size() == 2 && at > 0 && contains(std::string_view("_-+."), name[at - 1])) {
      return "cuda" + number;
    }
  }
  return "";
}

Manifest::Entry read_entry(const std::string& name, const Json& json, const std::string& product) {
  Manifest::Entry entry;
  try {
    safe_name(name);
    entry.title = json.value("name", "");
    entry.license = json.value("license", "");
    entry.version = safe_name(json.at("version").get<std::string>());
    for (const auto& [platform, value] : json.items()) {
      if (value.contains("relative_path")) {
        auto archive = read_archive(value, product);
        const auto variant = product == toolkit_product ? "" : variant_in_name(archive.path);
        entry.archives[platform][variant] = std::move(archive);
      } else if (value.is_object()) {
        for (const auto& [variant, archive] : value.items()) {
          entry.archives[platform][variant] = read_archive(archive, product);
        }
      }
    }
  } catch (const std::exception&) {
    entry.defect = Error::current().within("the manifest's entry for " + quote(name) + " cannot be used");
    entry.defect->fault = Fault::integrity;
    entry.defect->hint = "tell whoever runs the mirror, or choose another release";
  }
  return entry;
}

}  // namespace

Archive Archive::at(std::string path, Sha256 sha256, std::uint64_t size) {
  auto format = Format::unknown;
  if (path.ends_with(".tar.xz") || path.ends_with(".txz")) {
    format = Format::tar_xz;
  } else if (path.ends_with(".zip")) {
    format = Format::zip;
  } else if (path.ends_with(".whl") && !project_in(path).empty()) {
    format = Format::wheel;
  } else if (path.ends_with(".deb")) {
    format = Format::deb;
  } else if (path.ends_with(".run")) {
    format = Format::makeself;
  } else if (path.ends_with(".exe")) {
    format = Format::seven_zip;
  }
  return {.path = std::move(path), .sha256 = std::move(sha256), .size = size, .format = format};
}

std::uint64_t Archive::expected_size() const {
  constexpr std::uint64_t usual_wheel = 300 * mebibyte;
  if (size == 0 && is_wheel()) {
    return usual_wheel;
  }
  constexpr std::uint64_t usual_zip = 2000 * mebibyte;  // Only TensorRT's have no published size.
  if (size == 0 && format == Format::zip) {
    return usual_zip;
  }
  return size == 0 && is_installer() ? installer_facts().approximate_size : size;
}

const Archive* Manifest::Entry::archive_for(const std::string& platform, const Version& cuda) const {
  if (defect) {
    throw Error(*defect);
  }
  for (const char* key : {platform.c_str(), any_platform.c_str()}) {
    const auto variants = archives.find(key);
    if (variants == archives.end()) {
      continue;
    }
    if (const auto flat = variants->second.find(""); flat != variants->second.end()) {
      return &flat->second;
    }
    for (const auto& variant : {"cuda" + cuda.series(), fmt::format("cuda{}", cuda[0])}) {
      if (const auto found = variants->second.find(variant); found != variants->second.end()) {
        return &found->second;
      }
    }
  }
  return nullptr;
}

Manifest Manifest::parse(std::string_view text, const std::string& product) {
  const Json json = parse_json(text);
  Manifest manifest;
  if (json.is_object()) {
    manifest.is_partial = !json.contains("release_date");
    for (const auto& [name, value] : json.items()) {
      if (value.is_object()) {
        manifest.components[name] = read_entry(name, value, product);
      }
    }
  }
  if (manifest.components.empty()) {
    throw Error(Fault::input, "it names no components");
  }
  return manifest;
}

void Manifest::fill_from(const Manifest& other) {
  is_partial = is_partial && other.is_partial;
  for (const auto& [name, theirs] : other.components) {
    auto& own = components.try_emplace(name, theirs).first->second;
    for (const auto& [platform, variants] : theirs.archives) {
      if (own.version == theirs.version) {
        own.archives[platform].insert(variants.begin(), variants.end());
      }
    }
  }
}

std::string ManifestId::path() const {
  return product + "/redist/" + (is_listing() ? "" : "redistrib_" + label + ".json");
}

std::vector<Version> labels_in_listing(std::string_view text) {
  constexpr std::string_view start = "redistrib_";
  constexpr std::size_t longest_name = 80;
  std::vector<Version> labels;
  for (auto at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
    auto name = text.substr(at + start.size(), longest_name);
    name = name.substr(0, name.find_first_of("\"'<>& \t\r\n?#"));
    if (take_suffix(name, ".json")) {
      if (auto label = Version::try_parse(name)) {
        labels.push_back(std::move(*label));
      }
    }
  }
  std::sort(labels.begin(), labels.end(),
            [](const Version& a, const Version& b) { return a == b ? a.text() < b.text() : a < b; });
  const auto same = [](const Version& a, const Version& b) { return a.text() == b.text(); };
  labels.erase(std::unique(labels.begin(), labels.end(), same), labels.end());
  return labels;
}

}  // namespace cudaup
