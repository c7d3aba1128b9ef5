#include "source/link_parts.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/wheels.hpp"
#include "elf/stub.hpp"
#include "elf/table_search.hpp"
#include "fetch/remote_file.hpp"
#include "fetch/transfer.hpp"
#include "store/store.hpp"
#include "unpack/wheel_paths.hpp"
#include "unpack/zip.hpp"

namespace cudaup {
namespace {

// How many packed bytes to take of a library's two ends. The first suits NVIDIA's that patchelf left alone, the second
// the rest, and the others those with far more symbols.
struct ProbeSize {
  std::uint64_t start;
  std::uint64_t end;
};
constexpr std::array<ProbeSize, 4> probe_sizes{
    {{40 * kibibyte, 0}, {40 * kibibyte, 96 * kibibyte}, {192 * kibibyte, 192 * kibibyte}, {mebibyte, mebibyte}}};
constexpr std::uint64_t longest_end = 8 * mebibyte;
constexpr std::uint64_t most_in_memory = 64 * mebibyte;

class LinkPartReader {
 public:
  LinkPartReader(const Archive& archive, RemoteFile& file, const Cancel& cancel)
      : archive_(archive), file_(file), cancel_(cancel) {}

  std::optional<LinkParts> read() {
    choose(read_zip_directory(file_, cancel_));
    std::uint64_t size = record_ ? record_->size : 0;
    std::vector<RemoteFile::Range> ranges;
    for (const auto& [path, entry] : whole_) {
      size += std::min(std::max(entry.size, entry.packed_size), most_in_memory + 1);
      ranges.push_back(range_of(entry, entry.packed_size));
    }
    for (const auto& [path, entry] : stubbed_) {
      ranges.push_back(range_of(entry, probe_sizes.front().start));
    }
    if (size > most_in_memory || whole_.empty() || (archive_.is_wheel() && !record_)) {
      return std::nullopt;
    }
    file_.prefetch(std::move(ranges), cancel_);
    return take_all();
  }

 private:
  void choose(const std::vector<ZipEntry>& entries) {
    WheelPaths wheel_paths;
    PathSet paths;
    std::map<std::string, ZipEntry> libraries;
    for (const auto& entry : entries) {
      const auto member = entry.member();
      if (member.defect) {
        throw Error(*member.defect);
      }
      if (member.type != Member::Type::file) {
        continue;
      }
      const auto path =
          archive_.is_wheel() ? wheel_paths.place(member.path) : member.path.substr(member.path.find('/') + 1);
      if (member.path.ends_with(".dist-info/RECORD")) {
        record_ = entry;
      } else if (filter_rules_for(archive_).keeps(path, Contents::link_only())) {
        paths.add(path);
        whole_.emplace(path, entry);
      } else if (archive_.is_wheel() && parent_of(path) == "lib" &&
                 !matches_any(name_of(path), wheel_facts().never_linked)) {
        libraries.emplace(name_of(path), entry);
      }
    }
    for (const auto& library : libraries_among(map_to(libraries, [](const auto& named) { return named.first; }))) {
      // A stub that has the very name which the loader looks for could be loaded.
      (library.file.ends_with(".so") ? whole_ : stubbed_).emplace("lib/" + library.file, libraries.at(library.file));
    }
  }

  std::optional<LinkParts> take_all() {
    const auto record = record_ ? content_of(*record_, file_, cancel_) : "";
    LinkParts parts{.record = record_ ? sha256_of(record) : Sha256()};
    std::string summary;
    std::string summary_without_static;
    const auto note = [&](const std::string& path, const Sha256& digest) {
      const auto line = path + " " + digest.hex() + "\n";
      summary += line;
      summary_without_static += path.ends_with(".a") ? "" : line;
    };
    for (const auto& [path, entry] : whole_) {
      parts.files[path] = {content_of(entry, file_, cancel_), entry.member().modified};
      const auto digest = sha256_of(parts.files[path].bytes);
      if (record_ && record.find(fmt::format("{},sha256={},", entry.name, digest.base64url())) == std::string::npos) {
        throw not_the_expected_file(archive_, quote(entry.name) + " is not what its RECORD says");
      }
      note(path, digest);
    }
    for (const auto& [path, entry] : stubbed_) {
      const auto exports = exports_of(entry);
      if (!exports && matches_any(name_of(path), wheel_facts().seldom_linked)) {
        continue;
      }
      if (!exports) {
        return std::nullopt;
      }
      parts.files[path] = {elf::make_stub(*exports), entry.member().modified};
      note(path, sha256_of(exports->text()));
    }
    parts.digest = sha256_of(summary);
    parts.digest_without_static = sha256_of(summary_without_static);
    return parts;
  }

  std::optional<elf::Exports> exports_of(const ZipEntry& entry) {
    for (const auto& probe : probe_sizes) {
      file_.prefetch({range_of(entry, probe.start)}, cancel_);
      ZipData data(file_, entry, consumed_, cancel_);
      data.stop_after(probe.start);
      elf::Ends ends{data.read_up_to(std::min({entry.size + 1, 16 * probe.start, longest_end})), "", entry.size};
      if (probe.end > 0 && ends.start.size() < entry.size) {
        ends.end = data.read_end(probe.end, longest_end);
      }
      if (auto exports = elf::exports_from_ends(ends, std::string(name_of(entry.name)))) {
        return exports;
      }
    }
    return std::nullopt;
  }

  const Archive& archive_;
  RemoteFile& file_;
  const Cancel& cancel_;
  std::atomic<std::uint64_t> consumed_ = 0;
  std::optional<ZipEntry> record_;
  std::map<std::string, ZipEntry> whole_;  // this and the next are by path in the component
  std::map<std::string, ZipEntry> stubbed_;
};

void require_pinned(const LinkParts& parts, const ZipParts& source) {
  if (!source.digest.hex().empty() && parts.digest != source.digest && parts.digest_without_static != source.digest) {
    throw not_the_expected_file(source.file,
                                fmt::format("its headers and symbols have the SHA-256 {}, and the lock says {}",
                                            parts.digest.hex(), source.digest.hex()));
  }
}

}  // namespace

std::optional<LinkParts> fetch_link_parts(const ZipParts& source, Servers& servers, Progress& progress,
                                          Reporter& reporter, const Cancel& cancel) {
  std::optional<LinkParts> parts;
  read_by_ranges(source.file, servers, progress, reporter, cancel, [&](RemoteFile& file) {
    auto read = LinkPartReader(source.file, file, cancel).read();
    if (read) {
      require_pinned(*read, source);
      read->digest = source.digest.hex().empty() ? read->digest : source.digest;
    }
    parts = std::move(read);
  });
  return parts;
}

}  // namespace cudaup
