#pragma once

#include "base/json.hpp"
#include "base/text.hpp"

namespace cudaup {

// Whether something will load where it is going, and what to add where it will not.
struct LoadReport {
  struct Library {
    std::string name;
    std::string component;  // empty for the driver's
    Strings needed_by;
    bool loads = true;
    std::string from;  // in words
  };
  struct Problem {
    bool operator==(const Problem&) const = default;

    std::string kind;  // a fixed word, for programs to match
    std::string file;
    std::string message;
  };

  [[nodiscard]] bool loads() const { return problems.empty(); }
  [[nodiscard]] Json to_json() const;

  std::vector<Library> libraries;
  std::vector<Problem> problems;
  Strings requirements;                      // to add to a wheel
  std::map<std::string, Strings> run_paths;  // to add, by file
  Strings dll_directories;                   // below site-packages, for os.add_dll_directory
  Strings auditwheel_excludes;               // all that the wheel does not carry
  Strings notes;
};

}  // namespace cudaup
