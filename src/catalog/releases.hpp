#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace cudaup {

struct DriverVersions {
  Version on_linux;
  Version on_windows;

  [[nodiscard]] const Version& on(bool windows) const { return windows ? on_windows : on_linux; }
};

struct ReleaseFacts {
  struct Release {
    Version since;
    DriverVersions driver;  // the oldest that supports it fully
    bool unconfirmed = false;
  };
  struct Glibc {
    VersionRange cuda;
    Version minimum;
    bool unconfirmed = false;
  };
  // The releases that have each of these.
  struct Features {
    VersionRange redist_archives;
    VersionRange nvcc_prepend_flags;
    VersionRange nvcc_ccbin;
    VersionRange tegra_archives;
    VersionRange cccl_subfolder;  // where only nvcc finds Thrust by itself
  };

  std::vector<Release> releases;  // oldest first
  std::vector<Glibc> glibc;
  Version compiler_glibc;  // what `compiler_parts` alone need
  Strings compiler_parts;
  Features features;

  [[nodiscard]] const Release& at(const Version& release) const;
  [[nodiscard]] const Version& newest() const { return releases.back().since; }
};

struct DriverFacts {
  struct Floor {
    VersionRange cuda;
    DriverVersions driver;
  };
  struct Forward {
    VersionRange cuda;
    std::vector<std::uint32_t> branches;
    bool unconfirmed = false;
  };
  // The CUDA that a Jetson's driver runs, by its Jetson Linux release or, from 100 up, by what nvidia-smi shows.
  struct Jetson {
    Version since;
    Version cuda;
  };

  [[nodiscard]] const Version& cuda_on_jetson(const Version& driver) const;

  std::vector<Jetson> jetson;
  std::vector<Floor> minor_version_floors;
  std::vector<Forward> forward;
  Version before_every_release;  // stands for a driver that runs no CUDA that cudaup offers
  Strings gpus_without_forward;  // globs of lower-case names
};

void from_json(const nlohmann::json& json, ReleaseFacts& facts);
void from_json(const nlohmann::json& json, DriverFacts& facts);
const ReleaseFacts& release_facts();
const DriverFacts& driver_facts();

}  // namespace cudaup
