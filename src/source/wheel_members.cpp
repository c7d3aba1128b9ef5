#include "source/wheel_members.hpp"

#include <fmt/format.h>

#include "base/safe_path.hpp"
#include "catalog/library_names.hpp"
#include "catalog/shipping.hpp"
#include "catalog/wheels.hpp"
#include "fetch/download.hpp"
#include "fetch/transfer.hpp"
#include "os/files.hpp"
#include "source/installed_wheel.hpp"
#include "source/library_files.hpp"
#include "source/ranges.hpp"
#include "unpack/wheel_paths.hpp"

// What a library needs shows only once it is here, so a wheel's members come in steps. The part itself brings the
// licence and the RECORD. Each library that the RECORD lists is then a piece, and an entry of the store, of its own.
namespace cudaup {
namespace {

const std::string record_file = "RECORD";
constexpr std::uint64_t usual_record_and_licence = 40 * kibibyte;

// Of an entry that has only a part of the wheel. It is the same whichever program asked.
Contents some_libraries() {
  return {.headers = false, .loaded_from = {"some"}};
}

class DigestedData : public MemberData {
 public:
  explicit DigestedData(MemberData& data) : data_(data) {}

  std::size_t read(std::span<char> buffer) override {
    const auto count = data_.read(buffer);
    hasher.add({buffer.data(), count});
    return count;
  }

  Sha256Hasher hasher;

 private:
  MemberData& data_;
};

Error differs_from_record(const Archive& wheel, const std::string& path) {
  return not_the_expected_file(wheel, quote(path) + " is not what its RECORD says");
}

const ZipEntry& entry_named(const std::vector<ZipEntry>& entries, const std::string& path, const Archive& wheel) {
  const auto* entry = find_first(entries, [&](const ZipEntry& one) { return one.name == path; });
  if (entry == nullptr) {
    throw differs_from_record(wheel, path);
  }
  return *entry;
}

bool is_shared_library(std::string_view place) {
  return place.starts_with("lib/") && !library_stem(name_of(place)).empty();
}

// Empty where the RECORD does not vouch for every library, so that only the whole wheel's digest can.
FilesInMemory read_record_and_licence(const WheelMembers& source, RemoteFile& file, const Cancel& cancel) {
  constexpr std::uint64_t largest_text = 4 * mebibyte;
  const auto entries = read_zip_directory(file, cancel);
  const auto read = [&](const ZipEntry& entry) -> FileInMemory {
    if (std::max(entry.size, entry.packed_size) > largest_text) {
      throw refused_content(quote(entry.name) + " is larger than the limit of 4 MiB");
    }
    file.prefetch({range_of(entry, entry.packed_size)}, cancel);
    return {content_of(entry, file, cancel), entry.member().modified};
  };
  const auto* listing =
      find_first(entries, [](const ZipEntry& one) { return one.name.ends_with(".dist-info/RECORD"); });
  if (listing == nullptr) {
    return {};
  }
  FilesInMemory files{{record_file, read(*listing)}};
  const auto digest = sha256_of(files[record_file].bytes);
  if (!source.record.hex().empty() && digest != source.record) {
    throw not_the_expected_file(source.file, fmt::format("its RECORD has the SHA-256 {}, and the lock says {}",
                                                         digest.hex(), source.record.hex()));
  }
  files[taken_digest_file] = {digest.hex(), std::nullopt};

  const auto recorded = InstalledWheel::files_in_record(files[record_file].bytes);
  const auto libraries = std::ranges::count_if(recorded, is_shared_library, &InstalledWheel::File::place);
  const auto place_of = [](const ZipEntry& entry) { return place_in_wheel(entry.name); };
  if (libraries == 0 || libraries != std::ranges::count_if(entries, is_shared_library, place_of)) {
    return {};
  }
  if (const auto* licence = find_first(recorded, [](const auto& one) { return one.place == "LICENSE"; })) {
    files[licence->place] = read(entry_named(entries, licence->path, source.file));
    if (sha256_of(files[licence->place].bytes).base64url() != licence->digest) {
      throw differs_from_record(source.file, licence->path);
    }
  }
  return files;
}

// From its header to the next one's.
struct PackedMember {
  ZipEntry entry;
  std::uint64_t end;
};

PackedMember find_member(const WheelMember& member, const Archive& wheel, RemoteFile& file, const Cancel& cancel) {
  const auto entries = read_zip_directory(file, cancel);
  const auto& entry = entry_named(entries, member.path, wheel);
  const auto end = &entry == &entries.back() ? wheel.size : (&entry + 1)->header_at;
  if (entry.size != member.size || end > wheel.size || entry.header_at + entry.packed_size >= end) {
    throw differs_from_record(wheel, member.path);
  }
  return {entry, end};
}

StagedComponents download_member(const WheelMember& member, PackedMember packed, const FetchJob& job) {
  const auto& wheel = file_of(job.piece.part.source);
  auto address = job.servers.address_of(wheel, job.cancel);
  address.part = {std::exchange(packed.entry.header_at, 0), wheel.size};
  const Archive range{.path = wheel.path, .size = packed.end - address.part->offset};
  job.progress.size = range.size;
  StagedComponents components;
  download(range, job.spool, address, job.progress, job.reporter, job.cancel,
           [&](ByteSource& source, const Cancel& stop) {
             os::remove_all(job.staging);
             auto staged = staging_for(job);
             auto described = Member::describe(member.place, mode_of_file | 0111U, member.size);
             described.modified = packed.entry.member().modified;
             ZipData inflated(source, packed.entry, job.progress.unpacked, stop);
             DigestedData data(inflated);
             Buffer buffer;
             staged.add(described, data, buffer);
             if (data.hasher.finish().base64url() != member.digest) {
               throw differs_from_record(wheel, member.path);
             }
             components = staged.finish();
           });
  return components;
}

Strings with_what_they_usually_load(Strings stems) {
  for (std::size_t next = 0; next < stems.size(); ++next) {
    auto further = opened_by(stems[next]);
    for (const auto& [glob, needed] : shipping_facts().usually_needs) {
      append(further, stem_matches(stems[next], glob) ? needed : Strings{});
    }
    for (const auto& stem : further) {
      add_once(stems, stem);
    }
  }
  return stems;
}

class WheelMembersSupplier : public Supplier {
 public:
  [[nodiscard]] std::uint64_t download_size(const Piece& piece) const override {
    const auto* member = member_of(piece.part.source);
    return member != nullptr ? member->expected_download
                             : std::min(Supplier::download_size(piece), usual_record_and_licence);
  }

  [[nodiscard]] std::uint64_t planned_download(const Piece& piece) const override {
    const auto expected = std::get<WheelMembers>(piece.part.source).expected_download;
    return expected != 0 ? expected : Supplier::download_size(piece);
  }

  [[nodiscard]] StoreKey store_key(const Piece& piece) const override {
    const auto& source = std::get<WheelMembers>(piece.part.source);
    return {source.file, piece.component.name, some_libraries(), source.record,
            source.member ? source.member->place + " " + source.member->digest : record_file};
  }

  [[nodiscard]] std::optional<Fetched> fetch(const FetchJob& job) const override {
    const auto& source = std::get<WheelMembers>(job.piece.part.source);
    const auto& member = source.member;
    FilesInMemory files;
    std::optional<PackedMember> packed;
    read_by_ranges(source.file, job.servers, job.progress, job.reporter, job.cancel, [&](RemoteFile& file) {
      if (member) {
        packed = find_member(*member, source.file, file, job.cancel);
      } else {
        files = read_record_and_licence(source, file, job.cancel);
      }
    });
    if (member && packed) {
      return Fetched{download_member(*member, std::move(*packed), job), some_libraries()};
    }
    // The whole wheel too goes under this piece's key, as only that one is locked.
    return Fetched{files.empty() ? fetch_whole_instead(job).value_or(Fetched{}).files : stage(files, job),
                   some_libraries()};
  }

  [[nodiscard]] std::vector<Piece> members_of(const Acquired& piece) const override {
    // An entry that came from the whole wheel has its libraries, and no RECORD.
    const auto record = os::read_own_file(StagedFiles::files_in(piece.entry.folder) / record_file);
    const auto recorded = InstalledWheel::files_in_record(record.value_or(""));
    double total = 1;
    for (const auto& file : recorded) {
      total += static_cast<double>(file.size);
    }
    const double packed_per_byte = std::min(static_cast<double>(Supplier::download_size(piece)) / total, 1.0);
    std::vector<Piece> members;
    for (const auto& [path, place, digest, size] : recorded) {
      if (is_shared_library(place)) {
        const auto expected = static_cast<double>(std::min(size, largest_archive)) * packed_per_byte;
        members.push_back({piece.component, piece.part});
        std::get<WheelMembers>(members.back().part.source).member =
            WheelMember{path, place, digest, size, static_cast<std::uint64_t>(expected)};
      }
    }
    return members;
  }

  [[nodiscard]] bool is_withdrawn(const Source& source, Servers& servers) const override {
    return is_whole_file_withdrawn(source, servers);
  }

  void complete(std::vector<Addition>& files, const Acquired& piece, const Version& release) const override {
    complete_wheel(files, piece, release);
  }

  [[nodiscard]] std::string label(const Source& /*source*/) const override { return "wheel"; }
};

}  // namespace

std::uint64_t estimate_members(const Archive& wheel, const Strings& loaded_from, Servers& servers, Reporter& reporter,
                               const Cancel& cancel) {
  const auto stems = with_what_they_usually_load(loaded_from);
  std::uint64_t size = 0;
  Progress unshown;
  read_by_ranges(wheel, servers, unshown, reporter, cancel, [&](RemoteFile& file) {
    size = std::min(usual_record_and_licence, wheel.size);
    for (const auto& entry : read_zip_directory(file, cancel)) {
      const auto is_it = [&](const std::string& glob) { return stem_matches(library_stem(name_of(entry.name)), glob); };
      size = std::min(size + (std::ranges::any_of(stems, is_it) ? entry.packed_size : 0), wheel.size);
    }
  });
  return size;
}

const Supplier& supplier_for(const WheelMembers& /*source*/) {
  static const WheelMembersSupplier supplier;
  return supplier;
}

}  // namespace cudaup
