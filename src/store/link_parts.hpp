#pragma once

#include "fetch/servers.hpp"
#include "resolve/selection.hpp"

namespace cudaup {

// What `link-only` takes from a wheel or a zip: headers, the licence, and import libraries or stubs.
struct LinkParts {
  std::map<std::string, std::string> files;  // by their paths as in a redist archive; a stub has its library's
  // Of the files, with each stub counted by its exports, so that it does not depend on how a stub is written.
  Sha256 digest;
};

// By ranges. Each file is checked against the zip's CRC and a wheel's RECORD, and all against the component's pin.
// Empty where the whole archive is needed: the server gives no ranges, or a library's symbols are at neither of its
// ends.
std::optional<LinkParts> fetch_link_parts(const Component& component, Servers& servers, Progress& progress,
                                          Reporter& reporter, const Cancel& cancel);

}  // namespace cudaup
