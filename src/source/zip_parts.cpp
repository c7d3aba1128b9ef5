#include "source/link_parts.hpp"

namespace cudaup {
namespace {

class ZipPartsSupplier : public Supplier {
 public:
  [[nodiscard]] std::uint64_t download_size(const Piece& piece) const override {
    constexpr std::uint64_t usual_ranges = 300 * kibibyte;
    return std::min(file_of(piece.part.source).expected_size(), usual_ranges);
  }

  [[nodiscard]] StoreKey store_key(const Piece& piece) const override {
    const auto& source = std::get<ZipParts>(piece.part.source);
    return {source.file, piece.component.name, Contents::link_only(), source.digest};
  }

  [[nodiscard]] std::optional<Fetched> fetch(const FetchJob& job) const override {
    const auto& source = std::get<ZipParts>(job.piece.part.source);
    if (auto parts = fetch_link_parts(source, job.servers, job.progress, job.reporter, job.cancel)) {
      parts->files[taken_digest_file] = {parts->digest.hex(), std::nullopt};
      return Fetched{stage(parts->files, job), Contents::link_only()};
    }
    if (job.piece.component.demand == Component::Demand::incidental) {
      return std::nullopt;
    }
    return fetch_whole_instead(job);
  }

  [[nodiscard]] bool is_withdrawn(const Source& source, Servers& servers) const override {
    return is_whole_file_withdrawn(source, servers);
  }

  [[nodiscard]] std::string label(const Source& source) const override {
    return file_of(source).is_wheel() ? "wheel" : "redist";
  }
};

}  // namespace

const Supplier& supplier_for(const ZipParts& /*source*/) {
  static const ZipPartsSupplier supplier;
  return supplier;
}

}  // namespace cudaup
