#pragma once

#include <map>
#include <memory>
#include <optional>
#include <variant>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// The product that holds the toolkit itself.
inline const std::string toolkit_product = "cuda";

constexpr std::uint64_t largest_archive = std::uint64_t{64} << 30U;

// One component, as NVIDIA's manifests list them.
struct RedistArchive {
  enum class Format : std::uint8_t { tar_xz, zip, unknown };
  Format format = Format::unknown;
  bool operator==(const RedistArchive&) const = default;
};

// The archive inside an installer, which holds every component of its release.
struct InstallerPayload {
  enum class Format : std::uint8_t { makeself, seven_zip };
  Format format;
  bool operator==(const InstallerPayload&) const = default;
};

// One library's shared objects and headers, from a Python package index.
struct Wheel {
  bool operator==(const Wheel&) const = default;
};

using ArchiveSource = std::variant<RedistArchive, InstallerPayload, Wheel>;

struct Archive {
  // The one place where a file's name is read for what the file is.
  static Archive at(std::string path, Sha256 sha256, std::uint64_t size);

  std::string path;  // below a mirror's root
  Sha256 sha256;
  std::uint64_t size = 0;  // zero where it is not published, as for an installer
  ArchiveSource source;

  [[nodiscard]] bool is_installer() const { return std::holds_alternative<InstallerPayload>(source); }
  [[nodiscard]] bool is_wheel() const { return std::holds_alternative<Wheel>(source); }
  [[nodiscard]] bool is_redist_zip() const {
    return source == ArchiveSource(RedistArchive{RedistArchive::Format::zip});
  }
  [[nodiscard]] std::uint64_t expected_size() const;
  bool operator==(const Archive&) const = default;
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
