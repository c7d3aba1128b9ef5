#pragma once

#include <variant>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// `local`: the toolkit that the system has of its own.
struct SystemToolkit {};

// One toolkit in the home, such as 12.8.1-adopted.
struct ToolkitName {
  std::string name;
};

// What the word `cuda` can say.
using Spec = std::variant<VersionRange, SystemToolkit, ToolkitName>;

// A release as one word in lower case: 12.6, cu126, 12-6, cuda12.8, or the version of its nvcc.
std::optional<Version> read_release(std::string_view word);

// Also takes "CUDA 12.6 Update 2", and ranges of any such words.
Spec parse_spec(std::string_view text);
std::string spec_text(const Spec& spec);

// Whether the SPEC means the installed toolkit of this name and release.
bool is_meant(const Spec& spec, const std::string& name, const Version& release);
// The release that a toolkit's name starts with.
std::optional<Version> release_in_name(std::string_view name);
constexpr std::size_t tree_key_size = 10;
// Whether the rest of the name is a key of that many hex digits.
bool is_keyed_name(std::string_view name);

}  // namespace cudaup
