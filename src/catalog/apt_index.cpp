#include "catalog/apt_index.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/libraries.hpp"

namespace cudaup {
namespace {

using Stanza = std::map<std::string, std::string>;

void for_each_stanza(std::string_view text, const std::function<void(const Stanza&)>& take) {
  static const Strings read_fields{"Package", "Version", "Filename", "Size", "SHA256"};
  Stanza stanza;
  while (!text.empty() || !stanza.empty()) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const auto name = line.substr(0, line.find(':'));
    if (name.size() < line.size() && contains(read_fields, name)) {
      stanza[std::string(name)] = trim(line.substr(name.size() + 1));
    } else if (trim(line).empty() && !stanza.empty()) {
      take(std::exchange(stanza, {}));
    }
  }
}

// What a package holds: "libnvinfer10" at "10.16.1.11-1+cuda13.2", or "cuda-compat-12-8" at "570.124.06-0ubuntu1".
struct Package {
  const Library* library;
  const Library::Package* part;
  std::string version;
  std::string cuda;
};

std::optional<Package> package_in(const Stanza& stanza) {
  const auto name = value_of(stanza, "Package");
  const auto whole_version = value_of(stanza, "Version");
  const auto version = Version::try_parse(whole_version.substr(0, whole_version.find('-')));
  if (!version) {
    return std::nullopt;
  }
  for (const auto& library : libraries()) {
    for (const auto& part : library.packages) {
      std::vector<std::string_view> stars;
      if (!matches_glob(name, replace_all(part.deb, "{major}", std::to_string((*version)[0])), &stars)) {
        continue;
      }
      const auto tag = whole_version.find("+cuda");
      const auto cuda = Version::try_parse(!stars.empty() ? replace_all(std::string(stars.front()), "-", ".")
                                           : tag != std::string::npos ? whole_version.substr(tag + 5)
                                                                      : "");
      if (cuda && cuda->size() == 2 && cuda->suffix().empty()) {
        return Package{&library, &part, version->text(), cuda->text()};
      }
    }
  }
  return std::nullopt;
}

Archive archive_in(const Stanza& stanza) {
  const auto size = parse_number(value_of(stanza, "Size")).value_or(0);
  if (size == 0 || size > largest_archive) {
    throw Error(Fault::integrity, "its size is not between 1 byte and 64 GiB");
  }
  auto archive = Archive::at(safe_path(value_of(stanza, "Filename")), Sha256::parse(value_of(stanza, "SHA256")), size);
  if (archive.format != Archive::Format::deb) {
    throw Error(Fault::integrity, quote(archive.path) + " is no .deb");
  }
  return archive;
}

}  // namespace

std::string apt_listing(const std::string& platform, const std::string& product) {
  return "apt/" + platform + "/" + product;
}

std::string platform_of_apt_listing(std::string_view product) {
  return std::string(take_prefix(product, "apt/") ? parent_of(product) : "");
}

std::string known_packages_in(std::string_view index, const std::string& folder) {
  std::string known;
  bool has_packages = false;
  for_each_stanza(index, [&](const Stanza& stanza) {
    has_packages |= stanza.contains("Package");
    if (package_in(stanza)) {
      for (const auto& [name, value] : stanza) {
        known += fmt::format("{}: {}{}\n", name, name == "Filename" ? folder : "", value);
      }
      known += "\n";
    }
  });
  if (!has_packages) {
    throw Error(Fault::input, "it names no packages");
  }
  return known;
}

std::map<ManifestId, Manifest> manifests_of_packages(std::string_view packages, const std::string& platform) {
  std::map<ManifestId, Manifest> manifests;
  for_each_stanza(packages, [&](const Stanza& stanza) {
    const auto package = package_in(stanza);
    if (!package) {
      return;
    }
    const auto label = fmt::format("{}-cuda{}{}", package->version, package->cuda, deb_label_ending);
    auto& entry = manifests[{package->library->product, label}].components[package->part->component];
    entry.title = package->library->title;
    entry.version = package->version;
    entry.license = package->library->license;
    try {
      entry.archives[platform][""] = archive_in(stanza);
    } catch (const Error& error) {
      entry.defect = error.within("the apt index's entry for " + quote(stanza.at("Package")) + " cannot be used");
      entry.defect->fault = Fault::integrity;
      entry.defect->hint = "tell whoever runs the mirror, or choose another version";
    }
  });
  return manifests;
}

}  // namespace cudaup
