#include "catalog/releases.hpp"

#include "catalog/data.hpp"

namespace cudaup {

const ReleaseFacts::Release& ReleaseFacts::at(const Version& release) const {
  return data::row_at(releases, release);
}

static void from_json(const Json& json, ReleaseFacts::Release& row) {
  data::Row(json)
      .required("release", row.since)
      .required("linux_driver", row.driver.on_linux)
      .required("windows_driver", row.driver.on_windows)
      .optional("unconfirmed", row.unconfirmed)
      .finish();
}

static void from_json(const Json& json, ReleaseFacts::Glibc& row) {
  data::Row(json)
      .required("cuda", row.cuda)
      .required("minimum", row.minimum)
      .optional("unconfirmed", row.unconfirmed)
      .finish();
}

static void from_json(const Json& json, ReleaseFacts::Features& row) {
  data::Row(json)
      .required("redist_archives", row.redist_archives)
      .required("nvcc_prepend_flags", row.nvcc_prepend_flags)
      .required("nvcc_ccbin", row.nvcc_ccbin)
      .required("tegra_archives", row.tegra_archives)
      .required("cccl_subfolder", row.cccl_subfolder)
      .finish();
}

void from_json(const Json& json, ReleaseFacts& facts) {
  data::Row(json)
      .required("releases", facts.releases)
      .required("glibc", facts.glibc)
      .required("compiler_glibc", facts.compiler_glibc)
      .required("compiler_parts", facts.compiler_parts)
      .required("features", facts.features)
      .finish();
}

static void from_json(const Json& json, DriverFacts::Floor& row) {
  data::Row(json)
      .required("cuda", row.cuda)
      .required("linux", row.driver.on_linux)
      .required("windows", row.driver.on_windows)
      .finish();
}

static void from_json(const Json& json, DriverFacts::Forward& row) {
  data::Row(json)
      .required("cuda", row.cuda)
      .required("branches", row.branches)
      .optional("unconfirmed", row.unconfirmed)
      .finish();
}

static void from_json(const Json& json, DriverFacts::Jetson& row) {
  data::Row(json).required("since", row.since).required("cuda", row.cuda).finish();
}

const Version& DriverFacts::cuda_on_jetson(const Version& driver) const {
  return data::row_at(jetson, driver.newest()).cuda;
}

void from_json(const Json& json, DriverFacts& facts) {
  data::Row(json)
      .required("minor_version_floors", facts.minor_version_floors)
      .required("forward", facts.forward)
      .required("jetson", facts.jetson)
      .required("before_every_release", facts.before_every_release)
      .required("gpus_without_forward", facts.gpus_without_forward)
      .finish();
}

const ReleaseFacts& release_facts() {
  static const auto facts = data::load<ReleaseFacts>("manifests/releases.json");
  return facts;
}

const DriverFacts& driver_facts() {
  static const auto facts = data::load<DriverFacts>("manifests/drivers.json");
  return facts;
}

}  // namespace cudaup
