#pragma once

#include <mutex>

#include "catalog/manifest.hpp"
#include "fetch/mirrors.hpp"

namespace cudaup {

// NVIDIA's second server has previews, and may have a release before the first does. Its listing gives each manifest a
// digest. It is asked only for what the first lacks, and where it cannot be reached it counts as having nothing.
class SecondServer {
 public:
  SecondServer(const Mirrors& mirrors, Reporter& reporter) : mirrors_(mirrors), reporter_(reporter) {}

  // All but the previews.
  std::vector<Version> releases_of(const std::string& product, const Cancel& cancel);
  // With its paths rewritten, as if it lay in the product's redist folder. Empty where the listing lacks it.
  std::optional<std::string> manifest_text(const ManifestId& id, const Cancel& cancel);

 private:
  struct Listed {
    Version version;
    bool is_preview;
    std::string path;
    Sha256 sha256;
  };

  std::vector<Listed> listing_of(const std::string& product, const Cancel& cancel);

  const Mirrors& mirrors_;
  Reporter& reporter_;
  std::mutex mutex_;
  std::map<std::string, std::vector<Listed>> listings_;
};

}  // namespace cudaup
