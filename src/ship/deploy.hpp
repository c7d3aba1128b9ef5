#pragma once

#include "choose/decide.hpp"
#include "ship/load_report.hpp"

namespace cudaup {

struct Deployment {
  struct File {
    std::string path;  // below the folder
    std::uint64_t size;
    bool is_new;  // else the same file was there
  };

  Path folder;
  std::optional<Version> release;  // empty where it needs no library
  std::vector<File> files;
  LoadReport report;  // of the program as it then stands
};

// Copies the libraries that the program loads, and their licences, into `folder` or else beside it. They come from the
// toolkit that `run --for` would use. Where that is not installed, only they are fetched, and nothing is installed.
// Where a different file is in the way, nothing is copied.
Deployment deploy(const std::string& program, const std::optional<Path>& folder, Words flags, const Settings& settings,
                  Context& context);

}  // namespace cudaup
