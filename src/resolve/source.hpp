#pragma once

#include <string_view>
#include <variant>

#include "base/json.hpp"
#include "catalog/manifest.hpp"

namespace cudaup {

// Where a component's files come from. What each source does is in src/source/.

// The component's archive in one of NVIDIA's manifests.
struct Redist {
  static constexpr std::string_view name = "redist";
  Archive file;
};

// The installer of a release that has no redist archives.
struct Installer {
  static constexpr std::string_view name = "installer";
  Archive file;
};

// A package of NVIDIA's apt repository, for what has no redist archive.
struct Deb {
  static constexpr std::string_view name = "deb";
  Archive file;
};

// A Linux library's wheel, from a Python package index.
struct Wheel {
  static constexpr std::string_view name = "wheel";
  Archive file;
  Sha256 record;  // of its RECORD, where a lock pins it
};

// One library of a wheel, as its RECORD lists it.
struct WheelMember {
  std::string path;
  std::string place;  // as in a redist archive
  std::string digest;
  std::uint64_t size;
  std::uint64_t expected_download;
};

// The libraries of a wheel that a program loads, each fetched by an HTTP range and checked against the RECORD.
struct WheelMembers {
  static constexpr std::string_view name = "wheel-members";
  Archive file;
  Sha256 record;                        // as for a Wheel
  std::optional<WheelMember> member;    // while one of them is being fetched; never stored
  std::uint64_t expected_download = 0;  // in a plan; zero where it is not known
};

// The headers and symbols of a wheel or a zip, fetched by HTTP ranges.
struct ZipParts {
  static constexpr std::string_view name = "zip-parts";
  Archive file;
  Sha256 digest;  // of what is taken, where a lock pins it
};

// A wheel that a Python environment has installed. The tree links to its files.
struct Environment {
  static constexpr std::string_view name = "environment";
  Archive file;  // no published file: it stands for the wheel's place and RECORD
  std::string site_packages;
};

using Source = std::variant<Redist, Installer, Deb, Wheel, WheelMembers, ZipParts, Environment>;

// The source that takes all of this file.
Source whole(const Archive& file);
const Archive& file_of(const Source& source);
// Null unless it stands for one library of a wheel.
const WheelMember* member_of(const Source& source);
// The same for sources that give the same bytes.
std::string identity_of(const Source& source);

// Empty where the key is absent.
Sha256 digest_from_json(const Json& json, const char* key);
// These refuse paths that are not safe.
Archive archive_from_json(const Json& json);
Source source_from_json(const Json& json);
Json archive_json(const Archive& archive);
Json source_json(const Source& source);

}  // namespace cudaup
