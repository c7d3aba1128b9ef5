#include "source/ranges.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "unpack/unpack_limits.hpp"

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

}  // namespace

bool read_by_ranges(const Archive& zip, Servers& servers, Progress& progress, Reporter& reporter, const Cancel& cancel,
                    const std::function<void(RemoteFile&)>& read) {
  if (zip.size == 0) {
    return false;
  }
  const auto address = servers.address_of(zip, cancel);
  for (std::size_t attempt = 0;; ++attempt) {
    try {
      RemoteFile file(zip, address, attempt, progress, reporter);
      read(file);
      return true;
    } catch (const Error& error) {
      if (error.detail == Detail::no_ranges || error.detail == Detail::refused) {
        reporter.debug(error.summary());
        return false;
      }
      if (error.fault != Fault::integrity || !address.mirrors.may_fetch_damaged_again(attempt + 1)) {
        throw;
      }
      reporter.info(error.summary() + "; fetching it again");
    }
  }
}

RemoteFile::Range range_of(const ZipEntry& entry, std::uint64_t packed_bytes) {
  constexpr std::uint64_t room_for_header = 128;
  return {entry.header_at,
          entry.header_at + room_for_header + entry.name.size() + std::min(entry.packed_size, packed_bytes)};
}

std::string content_of(const ZipEntry& entry, ByteSource& zip, const Cancel& cancel) {
  std::atomic<std::uint64_t> consumed = 0;
  auto bytes = ZipData(zip, entry, consumed, cancel).read_up_to(entry.size + 1);
  if (bytes.size() != entry.size) {
    throw unsound_archive(quote(entry.name) + " is not of the size that the archive gives");
  }
  return bytes;
}

StagedFiles staging_for(const FetchJob& job) {
  const auto as_it_is = [&job](std::string_view path) { return Place{job.piece.component.name, std::string(path)}; };
  return {job.staging, as_it_is, StagedFiles::Defects::refused_anywhere, job.read_only,
          unpacked_limit(file_of(job.piece.part.source).size)};
}

StagedComponents stage(const FilesInMemory& files, const FetchJob& job) {
  auto staged = staging_for(job);
  Buffer buffer;
  for (const auto& [path, file] : files) {
    const bool is_library = !library_stem(name_of(path)).empty();
    auto member = Member::describe(path, mode_of_file | (is_library ? 0111U : 0), file.bytes.size());
    member.modified = file.modified;
    BytesData data(file.bytes);
    staged.add(member, data, buffer);
  }
  return staged.finish();
}

std::optional<Fetched> fetch_whole_instead(const FetchJob& job) {
  const auto& file = file_of(job.piece.part.source);
  job.reporter.info(fmt::format("{} cannot be fetched in parts; fetching all {} of it", job.progress.name,
                                human_bytes(file.expected_size())));
  job.progress.size = file.expected_size();
  return supplier_of(whole(file)).fetch(job);
}

bool is_whole_file_withdrawn(const Source& source, Servers& servers) {
  const auto all_of_it = whole(file_of(source));
  return supplier_of(all_of_it).is_withdrawn(all_of_it, servers);
}

}  // namespace cudaup
