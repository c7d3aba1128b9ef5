#pragma once

#include <optional>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// One Linux wheel that a package index lists.
struct WheelLink {
  // `link` is an address or a file name. Empty for what is no wheel of a platform of ours.
  static std::optional<WheelLink> read(const std::string& link);

  // A wheel's version may have only the first `numbers` of the manifest's.
  [[nodiscard]] bool is_version(const Version& wanted, std::size_t numbers) const;

  std::string link;  // as the page has it, less the digest
  std::string file;
  std::string project;  // as PEP 503 folds it
  Version version;
  std::string platform;
  Sha256 sha256;  // empty where the page gives none
  bool is_yanked = false;
};

// Reads a page in HTML (PEP 503) or JSON (PEP 691). Of each version, the wheel to prefer comes last.
std::vector<WheelLink> wheels_on_page(std::string_view page);
void sort_by_preference(std::vector<WheelLink>& wheels);
// An HTML page that lists the wheels as files beside it.
std::string page_of_wheels(const std::string& project, const std::vector<WheelLink>& wheels);

// The oldest glibc that a wheel's manylinux tags allow (PEP 600). Zero where it has none.
Version oldest_glibc_for(std::string_view wheel_file);
// A distribution's name as PEP 503 folds it.
std::string folded_project(std::string_view name);

}  // namespace cudaup
