#pragma once

#include "catalog/manifest.hpp"
#include "catalog/wheel_page.hpp"
#include "fetch/mirrors.hpp"

namespace cudaup {

// Somewhere that lists wheels: a simple index, as pip takes it, a flat folder, or the wheels/ of a mirror.
struct WheelIndex {
  enum class Kind : std::uint8_t { nvidias, named, mirror };
  struct Page {
    std::vector<WheelLink> wheels;
    std::string folder;  // below the index, where its links start from
    std::optional<Url> redirected_to;
  };

  // The one that was named, or NVIDIA's where no mirror was, and then the mirrors' own.
  static std::vector<WheelIndex> all_for(const std::optional<std::string>& named, const Strings& mirrors);

  // `settings` give the timeout and the retries. The page is empty where the index has no such project. A named index
  // that refuses, or that is no index at all, is Fault::network.
  [[nodiscard]] Page fetch_page(const std::string& project, const Mirrors& settings, Reporter& reporter,
                                const Cancel& cancel) const;
  [[nodiscard]] Origin file_of(const WheelLink& wheel, const Page& page) const;
  // To be shown. The page may link elsewhere.
  [[nodiscard]] std::string usual_address(const Archive& wheel) const;

  Origin origin;
  Kind kind = Kind::nvidias;
};

}  // namespace cudaup
