#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

// How NVIDIA publishes its Linux libraries as Python wheels, and what those lack.
struct WheelFacts {
  enum class Holds : std::uint8_t {
    everything,
    headers,         // and so is for any platform
    libraries,       // its headers are another component
    more_libraries,  // also those of other components, so it serves only for link stubs
  };
  struct Row {
    [[nodiscard]] std::string project_for(std::uint32_t cuda_major) const;

    std::string component;
    std::string project;              // less "-cu12", or with "{cuda}" for the major
    std::uint32_t plain_from = 0;     // the CUDA major from which the project has no such suffix
    std::size_t version_numbers = 0;  // where a wheel's version has only the first few of the manifest's
    std::size_t file_numbers = 0;     // how many of the version end a library's own file name
    Holds holds = Holds::everything;
    bool has_stubs = false;
    Strings pkg_config;  // the libraries that have such a file
    std::string cmake_package;
    bool is_the_catalog = false;  // its wheels go before its manifests, whatever the filter
    std::string folder;           // of its Linux libraries, unless it is nvidia/<name>/lib; "{cuda}" is the major
    Strings brings;               // the components whose wheels it requires
  };

  [[nodiscard]] const Row* library(std::string_view component) const;
  [[nodiscard]] bool has_wheel(std::string_view component, const std::string& platform) const;

  std::string index;
  std::map<std::string, std::string> platforms;  // how the wheels' tags for each end
  Strings seldom_linked;  // globs of libraries whose stubs are not worth fetching a whole wheel for
  Strings never_linked;   // globs of those that get no stub from a wheel
  Strings without_stub;
  std::vector<Row> libraries;
  std::vector<Row> other_projects;  // that a wheel may require, though cudaup takes no files from them
};

void from_json(const nlohmann::json& json, WheelFacts& facts);
const WheelFacts& wheel_facts();

// Where a mirror keeps a project's wheels, which is also how a wheel is named in a lock.
std::string wheel_folder(const std::string& project);
// Empty for any other path.
std::string project_in(std::string_view wheel_path);

// "libcublas" for libcublas.so.12. Empty for what is not named as a shared library is.
std::string library_stem(std::string_view file_name);

struct LinkedLibrary {
  std::string stem;
  std::string file;
};
// One for each stem, by its shortest versioned name where it has several.
std::vector<LinkedLibrary> libraries_among(const Strings& file_names);

}  // namespace cudaup
