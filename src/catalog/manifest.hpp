#pragma once

#include <map>
#include <memory>
#include <optional>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// The product that holds the toolkit itself.
inline const std::string toolkit_product = "cuda";

// What a manifest has in place of a platform, for an archive that suits all.
inline const std::string any_platform = "source";

constexpr std::uint64_t largest_archive = std::uint64_t{64} << 30U;

// A file that NVIDIA publishes.
struct Archive {
  // The last two are installers, which hold every component of their release.
  enum class Format : std::uint8_t { unknown, tar_xz, zip, wheel, deb, makeself, seven_zip };

  // The one place where a file's name is read for what the file is.
  static Archive at(std::string path, Sha256 sha256, std::uint64_t size);

  [[nodiscard]] bool is_installer() const { return format == Format::makeself || format == Format::seven_zip; }
  [[nodiscard]] bool is_wheel() const { return format == Format::wheel; }
  [[nodiscard]] std::uint64_t expected_size() const;
  bool operator==(const Archive&) const = default;

  std::string path;  // below a mirror's root
  Sha256 sha256;
  std::uint64_t size = 0;  // zero where it is not published, as for an installer
  Format format = Format::unknown;
};

// One of NVIDIA's redistrib_<label>.json files.
struct Manifest {
  struct Entry {
    std::string title;
    std::string version;
    std::string license;
    // By platform, then by CUDA variant ("cuda12"), which is empty where there are none.
    std::map<std::string, std::map<std::string, Archive>> archives;
    // Held back until the component is wanted, so that one odd entry does not spoil a release.
    std::optional<Error> defect;
    bool is_yanked = false;  // its index has withdrawn it, so only an exact pin gets it

    [[nodiscard]] const Archive* archive_for(const std::string& platform, const Version& cuda) const;
  };

  static Manifest parse(std::string_view text, const std::string& product);

  // Adds the archives that this one lacks, where both have the same version of a component.
  void fill_from(const Manifest& other);

  std::map<std::string, Entry> components;
  bool is_partial = false;  // `cudaup mirror` wrote it, so it lists only what that mirror has
};

// Ends the label of a manifest that stands for the wheels of one version, as in "2.27.3-cuda12.wheel".
inline constexpr std::string_view wheel_label_ending = ".wheel";

// The same for one version's packages in NVIDIA's apt repository, as in "10.16.1.11-cuda13.2.deb".
inline constexpr std::string_view deb_label_ending = ".deb";

// Names a manifest or, with no label, a product's listing. The listing of a project's wheels has its `wheel_folder` for
// a product.
struct ManifestId {
  std::string product;
  std::string label;

  [[nodiscard]] bool is_listing() const { return label.empty(); }
  // Below a mirror's root.
  [[nodiscard]] std::string path() const;
  bool operator<(const ManifestId& other) const {
    return std::tie(product, label) < std::tie(other.product, other.label);
  }
};

// The labels that a page or list of file names mentions, oldest first.
std::vector<Version> labels_in_listing(std::string_view text);

// What has been read from the server so far. What is not here yet is taken to be as the built-in data says.
struct Catalog {
  // Empty where the server has no listing.
  std::map<std::string, std::vector<Version>> listings;
  // Null where the server has no such manifest.
  std::map<ManifestId, std::shared_ptr<const Manifest>> manifests;
  // Nothing exists but what is here, as when the catalog describes an installed toolkit.
  bool closed = false;
  Strings left_out;  // what such a toolkit did without
};

}  // namespace cudaup
