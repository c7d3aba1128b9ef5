#pragma once

#include "source/ranges.hpp"

namespace cudaup {

// What `link-only` takes from a wheel or a zip: headers, the licence, and import libraries or stubs.
struct LinkParts {
  FilesInMemory files;  // a stub has its library's path
  // Of the files, with each stub counted by its exports, so that it does not depend on how a stub is written.
  Sha256 digest;
  Sha256 digest_without_static;  // as locks of format 2 have it
  Sha256 record;                 // of a wheel's RECORD
};

// By ranges. Each file is checked against the zip's CRC and a wheel's RECORD, and all against a lock's digest.
// Damaged ranges are fetched again, as a whole archive would be.
// Empty where the whole archive is needed: the server gives no ranges, or a library's symbols are at neither of its
// ends.
std::optional<LinkParts> fetch_link_parts(const ZipParts& source, Servers& servers, Progress& progress,
                                          Reporter& reporter, const Cancel& cancel);

}  // namespace cudaup
