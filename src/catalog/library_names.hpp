#pragma once

#include <optional>

#include "catalog/usage.hpp"

namespace cudaup {

// What the name of a shared library or a DLL says.
struct LibraryName {
  // Empty for what is named as neither.
  static std::optional<LibraryName> read(std::string_view file_name);

  [[nodiscard]] bool is_cudas() const { return row != nullptr || is_drivers; }
  // The CUDA releases that have a library of this name. Open where the name does not tell.
  [[nodiscard]] VersionRange releases() const;

  std::string stem;                      // "libcublas", both for libcublas.so.12 and for cublas64_12.dll
  std::optional<Version> number;         // as a SONAME has it
  const UsageFacts::Row* row = nullptr;  // null unless it is the toolkit's or one of NVIDIA's separate libraries
  bool is_drivers = false;
  bool is_renamed = false;  // auditwheel and delvewheel add a digest to the name of what they pack
};

// Empty for what is no shared library or DLL.
std::string loadable_stem(std::string_view file_name);
// Windows ignores the case of a DLL's name, so this does too.
bool stem_matches(std::string_view stem, std::string_view glob);
// The stems, as globs, of the libraries that this one loads with dlopen.
Strings opened_by(std::string_view stem);

}  // namespace cudaup
