#pragma once

#include "base/error.hpp"
#include "catalog/platforms.hpp"

namespace cudaup {

// One item of a list of packages, taken apart by the syntax of apt, dnf, conda and pip. What it means is not known yet.
//
//   [channel::]words[-release][-version[-revision]][.machine][[extras]][pin][; marker]
struct PackageName {
  static PackageName parse(std::string_view item);

  Strings words;                     // in lower case: {"libcudnn9", "dev"}
  Strings numbers;                   // those that end the name: {"12", "6", "12.6.85", "1"}
  bool numbers_follow_cuda = false;  // as in libcudnn9-cuda-12
  VersionRange cuda;                 // from "cu12", a channel's label or a pin's tail
  VersionRange pin;
  Strings extras;
  PlatformFilter built_for;
  PlatformFilter wanted_on;  // from a pip marker
};

// Cuts a list as people paste it, with comments, continued lines, and spaces and commas inside an item.
Strings split_packages(std::string_view text);

Error not_understood(std::string_view part, std::string_view item);

}  // namespace cudaup
