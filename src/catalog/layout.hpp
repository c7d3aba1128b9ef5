#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>
#include <optional>

#include "catalog/contents.hpp"
#include "catalog/platforms.hpp"

namespace cudaup {

// Where files stand in a toolkit's tree on one system. "{target}" in a path is the platform's target_dir.
struct Layout {
  // `from` is a glob. The stars of `to` take
  // what the last stars of `from` matched. A rule without `to` drops the file.
  struct Rule {
    Strings components;  // empty for all
    std::string from;
    std::optional<std::string> to;
  };
  struct Link {
    std::string path;
    std::string to;
    std::string component;  // only with this one, where given
  };
  // A script in bin/ for a program that must run from its own folder.
  struct Launcher {
    std::string path;
    std::string runs;       // a glob
    std::string processor;  // only for this one, where given
  };

  std::string include;
  std::string lib;
  std::string stub_driver;  // the driver's stub under the name that the loader looks for
  Strings program_dirs;
  Strings library_dirs;
  std::vector<Rule> rules;   // the first that matches counts; a file that none matches stays where it is
  std::vector<Rule> copies;  // each that matches gives the file a second place
  std::vector<Link> links;
  std::vector<Launcher> launchers;
  Strings static_libraries;
  Strings without_shared_form;  // static libraries that come with the headers
  Strings shared_libraries;
  Strings link_time_only;
  Strings built_against;  // headers and import libraries

  // `path` is as in the archive.
  [[nodiscard]] bool keeps(std::string_view path, const Contents& contents) const;
};

void from_json(const nlohmann::json& json, Layout& layout);
// With "{target}" filled in.
const Layout& layout_of(const Platform& platform);

// Where `rule` puts `path`: empty where it does not match, and an empty path where it drops the file.
std::optional<std::string> apply_rule(const Layout::Rule& rule, std::string_view path);

}  // namespace cudaup
