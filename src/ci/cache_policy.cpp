#include "ci/cache_policy.hpp"

#include <algorithm>

#include "catalog/wheels.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

// Bytes a second, and sizes relative to the archive. docs/benchmarks.md has the measurements.
constexpr double xz_per_core = 40e6;
constexpr double inflate_speed = 500e6;
constexpr double hit_speed = 195e6;
constexpr double bundle_per_xz = 1.2;
constexpr double share_of_shared_libraries = 0.55;
// These two are assumed: asking the cache service, and the link. The link counts only for what a bundle spares.
constexpr double hit_overhead_seconds = 1;
constexpr double link_speed = 100e6;

}  // namespace

bool caching_pays(const Selection& selection, std::size_t cores) {
  double xz = 0;
  double unsplit_xz = 0;
  double deflated = 0;
  double bundle = 0;
  for (const auto& piece : pieces_of(selection.components)) {
    const auto& [component, part] = piece;
    if (component.archive.is_installer()) {
      return true;  // 3 GB, for any part of it.
    }
    const auto size = static_cast<double>(supplier_of(part.source).download_size(piece));
    const bool is_zip = file_of(part.source).format != Archive::Format::tar_xz;
    const bool is_library = wheel_facts().library(component.name) != nullptr;
    (is_zip ? deflated : xz) += size;
    // Before CUDA 13 the compiler is one xz block that no second core can help with.
    unsplit_xz = component.name == "cuda_nvcc" && !is_zip && selection.release[0] < 13 ? size : unsplit_xz;
    const bool is_filtered = is_library && !part.contents.static_libraries;
    bundle += is_library && part.contents.has_stubs() ? 0
              : is_zip                                ? size
                       : size * bundle_per_xz * (is_filtered ? share_of_shared_libraries : 1);
  }
  const auto decoding = std::max(xz / static_cast<double>(cores), unsplit_xz) / xz_per_core + deflated / inflate_speed;
  const auto cold = decoding + std::max(0.0, xz + deflated - bundle) / link_speed;
  return bundle <= static_cast<double>(largest_cache_entry) && hit_overhead_seconds + bundle / hit_speed < cold;
}

}  // namespace cudaup
