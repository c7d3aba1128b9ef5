#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "os/files.hpp"
#include "source/link_parts.hpp"
#include "source/supplier.hpp"

namespace cudaup {
namespace {

class BytesData : public MemberData {
 public:
  explicit BytesData(std::string_view bytes) : rest_(bytes) {}

  std::size_t read(std::span<char> buffer) override {
    const auto count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

StagedComponents stage(LinkParts parts, const FetchJob& job) {
  parts.files[link_parts_digest_file] = {parts.digest.hex(), std::nullopt};
  const auto as_it_is = [&](std::string_view path) { return Place{job.piece.component.name, std::string(path)}; };
  StagedFiles staged(job.staging, as_it_is, StagedFiles::Defects::refused_anywhere, job.read_only, largest_archive);
  Buffer buffer;
  for (const auto& [path, file] : parts.files) {
    const bool is_library = !library_stem(name_of(path)).empty();
    auto member = Member::describe(path, mode_of_file | (is_library ? 0111U : 0), file.bytes.size());
    member.modified = file.modified;
    BytesData data(file.bytes);
    staged.add(member, data, buffer);
  }
  return staged.finish();
}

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
      return Fetched{stage(std::move(*parts), job), Contents::link_only()};
    }
    if (job.piece.component.demand == Component::Demand::incidental) {
      return std::nullopt;
    }
    job.reporter.info(fmt::format("{} cannot be had in parts; fetching all {} of it", job.progress.name,
                                  human_bytes(source.file.expected_size())));
    job.progress.size = source.file.expected_size();
    return supplier_of(whole(source.file)).fetch(job);
  }

  [[nodiscard]] bool is_withdrawn(const Source& source, Servers& servers) const override {
    const auto all_of_it = whole(file_of(source));
    return supplier_of(all_of_it).is_withdrawn(all_of_it, servers);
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
