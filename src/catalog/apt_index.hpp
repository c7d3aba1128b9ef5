#pragma once

#include "catalog/manifest.hpp"

namespace cudaup {

// The product under which a catalog lists a library's versions in one platform's apt repository.
std::string apt_listing(const std::string& platform, const std::string& product);
// Empty for any other product.
std::string platform_of_apt_listing(std::string_view product);

// Of a Packages file, only the packages of libraries.json and the fields that are read. It is small enough to cache.
// `folder` is the repository's, below a mirror's root. What is no such file is Fault::input.
std::string known_packages_in(std::string_view index, const std::string& folder);
// One manifest for each version of a library, from what that function gave.
std::map<ManifestId, Manifest> manifests_of_packages(std::string_view packages, const std::string& platform);

}  // namespace cudaup
