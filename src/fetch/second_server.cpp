#include "fetch/second_server.hpp"

#include "base/json.hpp"
#include "base/safe_path.hpp"
#include "catalog/nvidia_servers.hpp"
#include "fetch/document.hpp"

namespace cudaup {
namespace {

std::string folder_of_releases(const std::string& product) {
  return server_facts().second_root + "release/" + product + "/";
}

// `from` is the path of the document that names it.
std::string path_on_second_server(const std::string& from, const std::string& relative_path) {
  auto path = link_destination(from, relative_path);
  if (!path.starts_with(server_facts().second_root)) {
    throw Error(Fault::integrity, "the path " + quote(relative_path) + " leaves the server's root");
  }
  return path;
}

void rewrite_paths(Json& json, const std::string& manifest_path, const std::string& redist_folder) {
  if (json.contains("relative_path")) {
    const auto path = path_on_second_server(manifest_path, json["relative_path"].get<std::string>());
    json["relative_path"] = relative_path_from(redist_folder, path);
  } else if (json.is_object()) {
    for (auto& inner : json) {
      rewrite_paths(inner, manifest_path, redist_folder);
    }
  }
}

}  // namespace

std::vector<SecondServer::Listed> SecondServer::listing_of(const std::string& product, const Cancel& cancel) {
  const std::lock_guard lock(mutex_);
  const auto [known, is_new] = listings_.try_emplace(product);
  const auto path = folder_of_releases(product) + "releases.json";
  Document document(path);
  try {
    const Mirrors at_once{mirrors_.origins, mirrors_.offline, mirrors_.timeout, 0};
    if (!is_new || !Fetcher(at_once, reporter_).try_fetch(path, document, cancel, true) ||
        trim(document.text).starts_with('<')) {
      return known->second;
    }
  } catch (const Error& error) {
    if (error.fault != Fault::network) {
      throw;
    }
    reporter_.debug("going on without NVIDIA's second server: " + error.summary());
    return {};
  }
  return known->second = read_json(document.text, path, Fault::integrity, [&](const Json& channels) {
           std::vector<Listed> listed;
           for (const auto& [channel, entries] : channels.items()) {
             for (const auto& entry : entries) {
               if (auto version = Version::try_parse(entry.at("version").get<std::string>())) {
                 listed.push_back({std::move(*version), channel == "preview",
                                   path_on_second_server(path, entry.at("manifest").get<std::string>()),
                                   Sha256::parse(entry.at("sha256").get<std::string>())});
               }
             }
           }
           std::ranges::stable_sort(listed, {}, &Listed::is_preview);
           return listed;
         });
}

std::vector<Version> SecondServer::releases_of(const std::string& product, const Cancel& cancel) {
  auto listed = listing_of(product, cancel);
  std::erase_if(listed, [](const Listed& one) { return one.is_preview; });
  return map_to(listed, [](const Listed& one) { return one.version; });
}

std::optional<std::string> SecondServer::manifest_text(const ManifestId& id, const Cancel& cancel) {
  const auto listing = listing_of(id.product, cancel);
  const auto* listed = find_first(listing, [&](const Listed& one) { return one.version.text() == id.label; });
  if (listed == nullptr) {
    return std::nullopt;
  }
  for (std::size_t attempt = 0;; ++attempt) {
    Fetcher fetcher(mirrors_, reporter_, attempt);
    Document document(listed->path);
    fetcher.fetch(listed->path, document, cancel);
    if (sha256_of(document.text) == listed->sha256) {
      return read_json(document.text, listed->path, Fault::integrity, [&](Json manifest) {
        rewrite_paths(manifest, listed->path, ManifestId{id.product, ""}.path());
        return compact(manifest);
      });
    }
    if (!mirrors_.may_fetch_damaged_again(attempt + 1)) {
      throw Error(Fault::integrity,
                  fetcher.origin().locate(listed->path) + " is not the manifest that its listing names",
                  "try again later: the server may be in the middle of an update")
          .because("its SHA-256 is not " + listed->sha256.hex());
    }
  }
}

}  // namespace cudaup
