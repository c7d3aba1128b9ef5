#pragma once

#include "fetch/remote_file.hpp"
#include "fetch/servers.hpp"
#include "source/supplier.hpp"
#include "unpack/zip.hpp"

namespace cudaup {

// What the sources share that take only parts of a zip or a wheel.

// Calls `read`, and again where what it fetched was damaged, as for a whole archive. False where the server gives no
// ranges.
bool read_by_ranges(const Archive& zip, Servers& servers, Progress& progress, Reporter& reporter, const Cancel& cancel,
                    const std::function<void(RemoteFile&)>& read);

// A member's header and its first packed bytes.
RemoteFile::Range range_of(const ZipEntry& entry, std::uint64_t packed_bytes);
// All of a member, in memory.
std::string content_of(const ZipEntry& entry, ByteSource& zip, const Cancel& cancel);

struct FileInMemory {
  std::string bytes;
  std::optional<std::int64_t> modified;
};
using FilesInMemory = std::map<std::string, FileInMemory>;  // by their paths as in a redist archive

// Members go to the job's staging folder, at the paths that they are given.
StagedFiles staging_for(const FetchJob& job);
StagedComponents stage(const FilesInMemory& files, const FetchJob& job);

// Where the parts cannot be fetched, says so and fetches all of the file.
std::optional<Fetched> fetch_whole_instead(const FetchJob& job);
bool is_whole_file_withdrawn(const Source& source, Servers& servers);

}  // namespace cudaup
