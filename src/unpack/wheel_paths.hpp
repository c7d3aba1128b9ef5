#pragma once

#include <string>
#include <string_view>

namespace cudaup {

// Gives a wheel's members the paths that they have in a redist archive: include/, lib/ and LICENSE.
class WheelPaths {
 public:
  // Empty for one that is of use only to Python. Call it in the archive's order, as the first licence is the one.
  std::string place(std::string_view member_path);

 private:
  bool has_licence_ = false;
};

// The same, for a file that is no licence.
std::string place_in_wheel(std::string_view member_path);

}  // namespace cudaup
